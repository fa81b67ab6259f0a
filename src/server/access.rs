//! Who may talk to the server: checks on the Host, Origin, Authorization and Cookie headers.

use anyhow::{Result, ensure};
use axum::http::header::{AUTHORIZATION, COOKIE, HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
const COOKIE_SECONDS: u32 = 90 * 24 * 3600;

/// Refuses requests made for another site: by its scripts (Origin), or through its name rebound to loopback (Host).
///
/// Any port is accepted in Host, because a tunnel changes it. Clients other than browsers send no Origin.
pub fn check_site(headers: &HeaderMap) -> Result<(), &'static str> {
    let host = text(headers, HOST).filter(|host| is_loopback(host));
    let host = host.ok_or("foreign Host header; open the address that kibitz printed")?;
    match headers.get(ORIGIN) {
        Some(origin) if !origin.as_bytes().eq_ignore_ascii_case(format!("http://{host}").as_bytes()) => {
            Err("foreign Origin header; only the dashboard's own page may call this server")
        }
        _ => Ok(()),
    }
}

fn is_loopback(host: &str) -> bool {
    let named = |authority: Authority| LOOPBACK_NAMES.iter().any(|name| authority.host().eq_ignore_ascii_case(name));
    !host.contains('@') && host.parse().is_ok_and(named)
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// The access token, and the cookie that stands for it in a browser.
pub struct Credentials {
    token: String,
    /// `name=value`. Browsers share cookies between the ports of one host, so the name has the port,
    /// and the value is a hash that does not give the token away.
    cookie: String,
}

impl Credentials {
    pub fn new(token: String, port: u16) -> Result<Self> {
        ensure!(
            !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()),
            "the access token cannot be sent in a header; set KIBITZ_TOKEN to ASCII letters, digits and punctuation"
        );
        let hash: String = Sha256::digest(format!("cookie {token}")).iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { token, cookie: format!("kibitz_{port}={hash}") })
    }

    pub fn admit(&self, headers: &HeaderMap) -> bool {
        match text(headers, AUTHORIZATION) {
            Some(value) => value.split_once(' ').is_some_and(|(scheme, token)| {
                scheme.eq_ignore_ascii_case("bearer") && same(token.trim(), &self.token)
            }),
            // Bytes, because another local program may have set a cookie that is not ASCII.
            None => headers
                .get_all(COOKIE)
                .iter()
                .flat_map(|header| header.as_bytes().split(|byte| *byte == b';'))
                .any(|cookie| same(cookie.trim_ascii(), &self.cookie)),
        }
    }

    pub fn set_cookie(&self) -> String {
        format!("{}; Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Strict", self.cookie)
    }

    /// The token as a URL fragment, which browsers keep out of requests and referrers.
    pub fn fragment(&self) -> String {
        let escape = |byte: u8| match byte {
            b'-' | b'_' => char::from(byte).to_string(),
            _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        format!("#token={}", self.token.bytes().map(escape).collect::<String>())
    }
}

/// Compares hashes, so that the time taken shows neither the secret's content nor its length.
fn same(given: impl AsRef<[u8]>, secret: &str) -> bool {
    Sha256::digest(given)[..].ct_eq(&Sha256::digest(secret)[..]).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(pairs: &[(HeaderName, &str)]) -> HeaderMap {
        pairs
            .iter()
            .map(|(name, value)| (name.clone(), axum::http::HeaderValue::from_bytes(value.as_bytes()).unwrap()))
            .collect()
    }

    fn credentials(token: &str, port: u16) -> Credentials {
        Credentials::new(token.into(), port).unwrap()
    }

    #[test]
    fn only_loopback_names_pass_as_host() {
        for host in ["127.0.0.1:7870", "localhost:9000", "LOCALHOST", "[::1]:7870"] {
            assert_eq!(check_site(&headers(&[(HOST, host)])), Ok(()), "{host}");
        }
        for host in ["example.com", "localhost.example.com:7870", "127.0.0.1.example.com", "example.com@localhost", ""]
        {
            assert!(check_site(&headers(&[(HOST, host)])).is_err(), "{host}");
        }
        assert!(check_site(&HeaderMap::new()).is_err());
    }

    #[test]
    fn an_origin_must_be_the_page_itself() {
        let from = |origin| check_site(&headers(&[(HOST, "localhost:7870"), (ORIGIN, origin)]));
        assert_eq!(from("http://localhost:7870"), Ok(()));
        for origin in ["http://localhost:3000", "http://localhost", "http://example.com", "null", "", "http://ö"] {
            assert!(from(origin).is_err(), "{origin}");
        }
    }

    #[test]
    fn a_bearer_needs_the_whole_token() {
        let admits = |value| credentials("secret", 1).admit(&headers(&[(AUTHORIZATION, value)]));
        assert!(admits("Bearer secret") && admits("bearer secret"));
        for value in ["Bearer secre", "Bearer secrets", "Bearer SECRET", "Bearer ", "Basic secret", "secret"] {
            assert!(!admits(value), "{value}");
        }
        assert!(!credentials("secret", 1).admit(&HeaderMap::new()));
    }

    #[test]
    fn the_cookie_opens_only_the_server_that_set_it() {
        let set_cookie = credentials("secret", 1).set_cookie();
        assert!(set_cookie.ends_with("HttpOnly; SameSite=Strict") && !set_cookie.contains("secret"));
        let jar = format!("name=Jürgen; {}; theme=dark", set_cookie.split(';').next().unwrap());
        let request = headers(&[(COOKIE, &jar)]);
        assert!(credentials("secret", 1).admit(&request));
        assert!(!credentials("other", 1).admit(&request));
        assert!(!credentials("secret", 2).admit(&request));
    }

    #[test]
    fn a_token_survives_the_address_bar_or_is_refused() {
        assert_eq!(credentials("a-Z_9+/=&", 1).fragment(), "#token=a-Z_9%2B%2F%3D%26");
        for token in ["", "two words", "schlüssel"] {
            assert!(Credentials::new(token.into(), 1).is_err(), "{token}");
        }
    }
}
