//! A web server on loopback, which serves a folder and can be made to misbehave.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{fs, thread};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mood {
    #[default]
    Well,
    IgnoresRanges,
    Answers(u16),
    /// Says to come back in a second, once.
    Busy,
    HangsUp,
    /// Sends half of each body.
    CutsOff,
    /// Holds each request until the mood changes.
    Stalls,
}

#[derive(Default)]
pub struct State {
    pub mood: Mood,
    pub connections: usize,
    pub bytes: usize,
    /// When each came, and its lines in lower case.
    pub requests: Vec<(Instant, String)>,
}

pub struct Server {
    pub address: String,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start(folder: &Path) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { address: listener.local_addr().unwrap().to_string(), state: Arc::default() };
        let (folder, state) = (folder.to_owned(), server.state.clone());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                state.lock().unwrap().connections += 1;
                let (folder, state) = (folder.clone(), state.clone());
                thread::spawn(move || while answer(&stream, &folder, &state).is_some() {});
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> PathBuf {
        format!("http://{}/{path}", self.address).into()
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

/// `None` closes the connection.
fn answer(mut stream: &TcpStream, folder: &Path, state: &Mutex<State>) -> Option<()> {
    let lines: Vec<_> = BufReader::new(stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|it| !it.is_empty())
        .collect();
    let path = lines.first()?.split([' ', '?']).nth(1)?.trim_start_matches('/');
    let request = lines.join("\n").to_lowercase();
    state.lock().unwrap().requests.push((Instant::now(), request.clone()));
    while state.lock().unwrap().mood == Mood::Stalls {
        thread::sleep(Duration::from_millis(5));
    }
    let mut state = state.lock().unwrap();
    let (mood, file) = (state.mood, fs::read(folder.join(path)));
    let range =
        request.lines().find_map(|line| line.strip_prefix("range: bytes=")?.split_once('-'));
    let tag = format!("\"{}\"", crc32fast::hash(file.as_deref().unwrap_or_default()));
    let (status, headers, body) = match (mood, file, range) {
        (Mood::HangsUp, ..) => return None,
        (Mood::Answers(status), ..) => (status, String::new(), Vec::new()),
        (Mood::Busy, ..) => {
            state.mood = Mood::Well;
            (429, "retry-after: 1\r\n".into(), Vec::new())
        }
        _ if path.starts_with("moved/") => {
            (302, format!("location: {}\r\n", &path[5..]), Vec::new())
        }
        (_, Err(_), _) => (404, String::new(), b"Not here".into()),
        _ if request.contains(&tag) => (304, String::new(), Vec::new()),
        (Mood::Well | Mood::CutsOff, Ok(file), Some((first, last))) => {
            let (first, last) =
                (first.parse::<usize>().ok()?, last.parse::<usize>().ok()?.min(file.len() - 1));
            let headers =
                format!("etag: {tag}\r\ncontent-range: bytes {first}-{last}/{}\r\n", file.len());
            (206, headers, file.get(first..=last)?.to_vec())
        }
        (_, Ok(file), _) => (200, format!("etag: {tag}\r\n"), file),
    };
    state.bytes += body.len();
    drop(state);
    let head =
        format!("HTTP/1.1 {status} Whatever\r\ncontent-length: {}\r\n{headers}\r\n", body.len());
    let sent = if mood == Mood::CutsOff { body.len() / 2 } else { body.len() };
    stream
        .write_all(&[head.as_bytes(), &body[..sent]].concat())
        .ok()
        .filter(|()| sent == body.len())
}
