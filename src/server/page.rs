//! The dashboard's files, embedded at build time, and the headers that confine them.

use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, include_dir};

static FILES: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/dashboard");

/// The page loads nothing from elsewhere, sends nothing elsewhere, and cannot be framed.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub async fn file(uri: Uri) -> Response {
    let path = match uri.path().trim_start_matches('/') {
        "" => "index.html",
        path => path,
    };
    match FILES.get_file(path) {
        Some(file) => {
            let mime = mime_guess::from_path(path).first_or_octet_stream();
            ([(CONTENT_TYPE, mime.as_ref())], file.contents()).into_response()
        }
        None => (StatusCode::NOT_FOUND, "no such page; the dashboard is at /").into_response(),
    }
}

pub async fn confine(response: Response) -> impl IntoResponse {
    let headers = [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ];
    (headers, response)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_embedded_files_are_served_each_with_its_type() {
        let get = |path| file(Uri::from_static(path));
        assert_eq!(get("/?table=kitchen").await.headers()[CONTENT_TYPE], "text/html");
        assert_eq!(get("/main.js").await.headers()[CONTENT_TYPE], "text/javascript");
        for path in ["/../Cargo.toml", "/audio", "/missing.js"] {
            assert_eq!(get(path).await.status(), StatusCode::NOT_FOUND, "{path}");
        }
    }
}
