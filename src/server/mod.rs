//! The HTTP and WebSocket edge: guards, routes and framing. See `docs/protocol.md`.

mod access;
mod input;
mod page;
mod socket;

use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Result, anyhow};
use axum::Router;
use axum::extract::{Query, Request, State, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::http::header::{SET_COOKIE, WWW_AUTHENTICATE};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use serde::Deserialize;
use tokio::net::TcpListener;
use tokio::sync::watch;

use self::access::Credentials;
use crate::table::Host;

/// How long open sockets get to say goodbye when the server stops.
const FAREWELL: Duration = Duration::from_secs(2);
const LOADING: (StatusCode, &str) = (StatusCode::SERVICE_UNAVAILABLE, "loading models; try again shortly");

/// A bound port that is not answered yet.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    credentials: Credentials,
    /// Empty while the models load.
    host: OnceLock<Host>,
    /// Every open socket holds a receiver.
    stopping: watch::Sender<bool>,
}

impl Server {
    /// Binds `port` on loopback; 0 takes any free port.
    pub async fn bind(port: u16, token: String) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| match error.kind() {
            ErrorKind::AddrInUse => {
                anyhow!("port {port} is in use; stop what listens there, or choose another with --port")
            }
            _ => anyhow!("cannot listen on port {port} ({error}); choose another with --port"),
        })?;
        let address = listener.local_addr()?;
        let credentials = Credentials::new(token, address.port())?;
        let shared = Shared { credentials, host: OnceLock::new(), stopping: watch::Sender::new(false) };
        Ok(Self { listener, address, shared: Arc::new(shared) })
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }

    /// The dashboard's address, with the token.
    pub fn link(&self) -> String {
        format!("http://{}/{}", self.address, self.shared.credentials.fragment())
    }

    /// Serves the page at once and tables as soon as `host` is there, until `stop` completes or `host` fails.
    pub async fn run(self, host: impl Future<Output = Result<Host>>, stop: impl Future<Output = ()>) -> Result<()> {
        let shared = self.shared;
        let listener = self.listener.tap_io(|connection| {
            // Audio goes out in small paced frames, which must not wait for each other.
            if let Err(error) = connection.set_nodelay(true) {
                tracing::debug!(%error, "cannot switch off TCP's send delay");
            }
        });
        let load = async {
            let host = host.await?;
            shared.host.get_or_init(|| host);
            anyhow::Ok(())
        };
        tokio::select! {
            result = axum::serve(listener, routes(shared.clone())).into_future() => result?,
            Err(error) = load => return Err(error),
            () = stop => {}
        }
        shared.stopping.send_replace(true);
        let _ = tokio::time::timeout(FAREWELL, shared.stopping.closed()).await;
        Ok(())
    }
}

fn routes(shared: Arc<Shared>) -> Router {
    // The token layer covers only the routes above it.
    Router::new()
        .route("/ws", get(open_socket))
        .route("/session", post(open_session))
        .route_layer(middleware::from_fn_with_state(shared.clone(), require_token))
        .route("/health", get(health))
        .fallback(get(page::file))
        .layer(middleware::from_fn(refuse_foreign_sites))
        .layer(middleware::map_response(page::confine))
        .with_state(shared)
}

async fn refuse_foreign_sites(request: Request, next: Next) -> Response {
    match access::check_site(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
    }
}

async fn require_token(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    if shared.credentials.admit(request.headers()) {
        return next.run(request).await;
    }
    let reason = "missing or wrong token; send `Authorization: Bearer TOKEN` with the one that kibitz printed";
    (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], reason).into_response()
}

async fn health(State(shared): State<Arc<Shared>>) -> (StatusCode, &'static str) {
    if shared.host.get().is_some() { (StatusCode::OK, "ok") } else { LOADING }
}

/// A browser cannot put a header on a WebSocket, so it trades the token for a cookie.
async fn open_session(State(shared): State<Arc<Shared>>) -> impl IntoResponse {
    (StatusCode::NO_CONTENT, [(SET_COOKIE, shared.credentials.set_cookie())])
}

#[derive(Deserialize)]
struct SocketQuery {
    table: Option<String>,
}

async fn open_socket(
    State(shared): State<Arc<Shared>>,
    Query(query): Query<SocketQuery>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let table = match input::table_name(query.table) {
        Ok(table) => table,
        Err(error) => return (StatusCode::BAD_REQUEST, error.to_string()).into_response(),
    };
    let Some(host) = shared.host.get().cloned() else { return LOADING.into_response() };
    let stopping = shared.stopping.subscribe();
    upgrade
        .max_frame_size(socket::MAX_MESSAGE_BYTES)
        .max_message_size(socket::MAX_MESSAGE_BYTES)
        .on_upgrade(|socket| socket::attend(socket, host, table, stopping))
}
