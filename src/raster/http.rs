//! Asking a server for something: patiently, politely, and without ever repeating a URL's secrets.

use std::io;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use ureq::http::{Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use super::MapFault;
use super::threads::lock;

pub const CONNECTIONS: usize = 8;
/// A server that sends nothing for this long has stalled.
const SILENCE: Duration = Duration::from_secs(8);
/// The pauses before each further try. None is begun after `PATIENCE`.
const PAUSES: [Duration; 3] =
    [Duration::from_millis(100), Duration::from_millis(400), Duration::from_millis(1200)];
const PATIENCE: Duration = Duration::from_secs(12);
/// A server that asks for a longer wait than this, in all, has failed for now.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Whether a map's name is an HTTP or HTTPS URL.
pub fn is_url(path: &Path) -> bool {
    let scheme = path.to_str().and_then(|text| text.split_once("://"));
    scheme.is_some_and(|(scheme, _)| matches!(&*scheme.to_ascii_lowercase(), "http" | "https"))
}

/// A map's name as it may be shown. A URL loses its user, password and query, which often hold a key.
pub fn without_secrets(path: &Path) -> PathBuf {
    let Some((scheme, rest)) = path.to_str().and_then(|text| text.split_once("://")) else {
        return path.to_owned();
    };
    // A password may hold any character, so the host is what follows the last `@` before the path.
    let authority = rest.split('/').next().unwrap_or_default();
    let is_plain = authority.rsplit_once(':').is_none_or(|(_, port)| {
        port.split('?')
            .next()
            .is_some_and(|port| port.parse::<u16>().is_ok() || port.ends_with(']'))
    });
    let user = if is_plain { authority.split('?').next().unwrap_or_default() } else { rest };
    let user = user.split_once('@').map_or(0, |(user, after)| {
        user.len()
            + 1
            + after.split(['/', '?']).next().and_then(|it| it.rfind('@')).map_or(0, |at| at + 1)
    });
    format!("{scheme}://{}", rest[user..].split(['?', '#']).next().unwrap_or_default()).into()
}

/// Why one try failed.
#[derive(Debug)]
pub enum Trouble {
    /// Another may succeed.
    Passing(String),
    Lasting(MapFault),
}

impl From<ureq::Error> for Trouble {
    /// Some of ureq's own messages hold the URL.
    fn from(error: ureq::Error) -> Self {
        use ureq::Error::*;
        let lasting = |cause: &str| Self::Lasting(MapFault::Network(cause.into()));
        match error {
            Io(error) => error.into(),
            Timeout(_) | BodyStalled => Self::Passing("the server doesn't answer".into()),
            HostNotFound => Self::Passing("no server has that name, or there is no network".into()),
            ConnectionFailed | ConnectProxyFailed(_) => {
                Self::Passing("there is no connection".into())
            }
            Rustls(error) => lasting(&format!("the server can't be trusted ({error})")),
            Http(_) | BadUri(_) => lasting("it isn't a well-formed URL"),
            RequireHttpsOnly(_) => lasting("the server redirects to a URL without TLS"),
            RedirectFailed | TooManyRedirects => lasting("the server's redirects lead nowhere"),
            BodyExceedsLimit(_) => lasting("the server sends far more than was asked for"),
            _ => Self::Passing("the server's answer makes no sense".into()),
        }
    }
}

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Self {
        match error.downcast::<ureq::Error>().map_err(io::Error::downcast::<rustls::Error>) {
            Ok(error) => error.into(),
            Err(Ok(error)) => ureq::Error::Rustls(error).into(),
            Err(Err(error)) => match error.kind() {
                io::ErrorKind::UnexpectedEof => Self::Passing("the answer was cut off".into()),
                io::ErrorKind::StorageFull => Self::Lasting(error.into()),
                _ => Self::Passing(error.to_string()),
            },
        }
    }
}

/// Talks to the server of one URL, and keeps its connections open.
pub struct Client {
    agent: Agent,
    traffic: Mutex<Traffic>,
    has_room: Condvar,
}

struct Traffic {
    requests: usize,
    /// As `Retry-After` asked.
    not_before: Instant,
}

impl Client {
    pub fn new(url: &str) -> Self {
        #[allow(
            deprecated,
            reason = "the other provider takes minutes to build, and more than a C compiler on some systems"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(provider);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .https_only(url.to_ascii_lowercase().starts_with("https:"))
            .proxy(Proxy::try_from_env().filter(|_| !is_loopback(url)))
            .http_status_as_error(false)
            .user_agent(concat!("escarp/", env!("CARGO_PKG_VERSION")))
            .max_idle_connections(2 * CONNECTIONS)
            .max_idle_connections_per_host(CONNECTIONS)
            .timeout_resolve(Some(SILENCE))
            .timeout_connect(Some(SILENCE))
            .timeout_recv_response(Some(SILENCE))
            .timeout_per_read(Some(SILENCE));
        let traffic = Mutex::new(Traffic { requests: 0, not_before: Instant::now() });
        Self { agent: config.build().into(), traffic, has_room: Condvar::new() }
    }

    /// Hands `read` any answer but one that says to try again. With `may_retry`, failures of either
    /// are tried again a few times.
    pub fn get<T>(
        &self,
        url: &str,
        headers: &[(&str, &str)],
        may_retry: bool,
        mut read: impl FnMut(Response<Body>) -> Result<T, Trouble>,
    ) -> Result<T, Trouble> {
        let (start, mut pauses) = (Instant::now(), PAUSES.iter().filter(|_| may_retry));
        loop {
            self.wait_for_turn(start + LONGEST_WAIT)?;
            let request = (headers.iter())
                .fold(self.agent.get(url), |request, &(name, value)| request.header(name, value));
            let mut wait = None;
            let outcome = request.call().map_err(Trouble::from).and_then(|response| {
                wait = retry_after(&response);
                match response.status().as_u16() {
                    408 | 429 | 500.. => Err(Trouble::Passing(refusal(&response))),
                    _ => read(response),
                }
            });
            let mut traffic = lock(&self.traffic);
            traffic.requests -= 1;
            traffic.not_before = traffic.not_before.max(Instant::now() + wait.unwrap_or_default());
            drop(traffic);
            self.has_room.notify_all();

            match (&outcome, wait) {
                (Err(Trouble::Passing(_)), Some(_)) if may_retry => {}
                (Err(Trouble::Passing(_)), _) if start.elapsed() < PATIENCE => {
                    match pauses.next() {
                        Some(&pause) => std::thread::sleep(pause),
                        None => return outcome,
                    }
                }
                _ => return outcome,
            }
        }
    }

    fn wait_for_turn(&self, deadline: Instant) -> Result<(), Trouble> {
        let mut traffic = lock(&self.traffic);
        loop {
            let wait = traffic.not_before.saturating_duration_since(Instant::now());
            if !wait.is_zero() && traffic.not_before > deadline {
                let seconds = wait.as_secs() + 1;
                let cause = format!("the server is busy, and says to come back in {seconds} s");
                return Err(Trouble::Passing(cause));
            }
            if wait.is_zero() && traffic.requests < CONNECTIONS {
                traffic.requests += 1;
                return Ok(());
            }
            let waited =
                self.has_room.wait_timeout(traffic, if wait.is_zero() { SILENCE } else { wait });
            traffic = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

impl From<Trouble> for MapFault {
    fn from(trouble: Trouble) -> Self {
        match trouble {
            Trouble::Passing(cause) => Self::Network(cause),
            Trouble::Lasting(fault) => fault,
        }
    }
}

pub fn refusal(response: &Response<Body>) -> String {
    format!("the server answers {}", response.status())
}

pub fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// It is given in seconds or as a date.
fn retry_after(response: &Response<Body>) -> Option<Duration> {
    const DAY: Duration = Duration::from_secs(86_400);
    let text = header(response, "retry-after").filter(|_| response.status().as_u16() >= 400)?;
    let until = || httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
    let wait = text.trim().parse().ok().map(Duration::from_secs).or_else(until);
    wait.filter(|wait| !wait.is_zero()).map(|wait| wait.min(DAY))
}

/// No proxy could reach it.
fn is_loopback(url: &str) -> bool {
    url.parse::<Uri>().is_ok_and(|uri| {
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shown_url_has_no_user_password_or_query() {
        for (given, shown) in [
            ("https://me:secret@maps.example/a.tif?key=secret#x", "https://maps.example/a.tif"),
            ("http://me:se/c?r#et@maps.example:80/a.tif", "http://maps.example:80/a.tif"),
            ("http://me:sec@ret@maps.example/a.tif", "http://maps.example/a.tif"),
            ("http://token@[::1]/{z}@2x.png?to=a@secret", "http://[::1]/{z}@2x.png"),
            ("http://maps.example:80/{z}@2x.png?to=a@secret", "http://maps.example:80/{z}@2x.png"),
            ("http://maps.example?to=a@secret", "http://maps.example"),
            ("what?/a@b.tif", "what?/a@b.tif"),
        ] {
            assert_eq!(without_secrets(Path::new(given)).to_str(), Some(shown));
        }
    }
}
