//! A file on a server, read by range requests. All that is fetched is kept, so it opens again offline.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ureq::Body;
use ureq::http::Response;

use super::MapFault;
use super::http::{Client, Trouble, header, refusal};
use super::memo::Memo;
use super::store::{Key, Store};

/// Headers are read in pieces of this many bytes. The first holds all of a usual file's.
const CHUNK: u64 = 1 << 16;

pub struct RemoteFile {
    /// Whether the server couldn't be reached, and an earlier visit's bytes stand in.
    pub is_offline: bool,
    url: String,
    head: Head,
    client: Client,
    store: Arc<Store>,
    chunks: Memo<u64, Vec<u8>>,
}

/// What the first answer said.
#[derive(Hash, Serialize, Deserialize)]
struct Head {
    length: u64,
    /// Its `ETag`, or else when it was last changed, or else a hash of what was sent.
    version: String,
    has_ranges: bool,
}

impl RemoteFile {
    pub fn open(url: &str, store: &Arc<Store>) -> Result<Self, MapFault> {
        let (client, key) = (Client::new(url), Key::of(("head", url)));
        let known = store.get(key).and_then(|json| serde_json::from_slice::<Head>(&json).ok());
        let range = format!("bytes=0-{}", CHUNK - 1);
        let asked =
            client.get(url, &[("range", &range)], known.is_none(), |response| {
                match response.status().as_u16() {
                    206 => first_chunk(url, response, store),
                    200 => all_at_once(url, response, store),
                    416 => Err(Trouble::Lasting(MapFault::Empty)),
                    _ => Err(Trouble::Lasting(MapFault::Network(refusal(&response)))),
                }
            });
        let (head, is_offline) = match (asked, known) {
            (Err(Trouble::Passing(_)), Some(known)) => (known, true),
            (asked, _) => (asked?, false),
        };
        store.put(key, &serde_json::to_vec(&head).unwrap_or_default());
        let (url, store, chunks) = (url.to_owned(), store.clone(), Memo::new(4 << 20, Vec::len));
        Ok(Self { is_offline, url, head, client, store, chunks })
    }

    pub fn length(&self) -> u64 {
        self.head.length
    }

    pub fn has_ranges(&self) -> bool {
        self.head.has_ranges
    }

    pub fn stamp(&self) -> Key {
        Key::of((&self.url, &self.head))
    }

    /// Reads as far as the end of one chunk, and returns how far that is.
    pub fn read_from_chunk(&self, offset: u64, buffer: &mut [u8]) -> Result<usize, MapFault> {
        let start = offset / CHUNK * CHUNK;
        let chunk =
            self.chunks.get(start, || self.range(start, CHUNK.min(self.length() - start)))?;
        Ok((&chunk[(offset - start) as usize..]).read(buffer)?)
    }

    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), MapFault> {
        match offset.saturating_add(buffer.len() as u64) {
            end if end > self.length() => return Err(MapFault::CutOff),
            _ if buffer.is_empty() => {}
            ..=CHUNK => drop(self.read_from_chunk(offset, buffer)?),
            end => buffer.copy_from_slice(&self.range(offset, end - offset)?),
        }
        Ok(())
    }

    fn range(&self, offset: u64, length: u64) -> Result<Vec<u8>, MapFault> {
        let key = Key::of((self.stamp(), offset, length));
        if let Some(bytes) = self.store.get(key) {
            return Ok(bytes);
        }
        let range = format!("bytes={offset}-{}", offset + length - 1);
        let bytes = self.client.get(&self.url, &[("range", &range)], true, |response| {
            let (start, total) = self.check(&response)?;
            let skipped =
                offset.checked_sub(start).filter(|_| total.is_none_or(|it| it == self.length()));
            let skipped = skipped.ok_or(Trouble::Lasting(MapFault::Changed))?;
            let mut body = response.into_body().into_reader();
            io::copy(&mut body.by_ref().take(skipped), &mut io::sink())?;
            read_exactly(body, length)
        })?;
        self.store.put(key, &bytes);
        Ok(bytes)
    }

    /// All of it, as a file in the cache.
    pub fn download(&self) -> Result<File, MapFault> {
        self.store.file(self.stamp(), |draft| {
            Ok(self.client.get(&self.url, &[], true, |response| {
                self.check(&response)?;
                draft.as_file().set_len(0).and_then(|()| draft.rewind())?;
                let length = io::copy(&mut response.into_body().into_reader(), draft)?;
                (length == self.length()).then_some(()).ok_or(Trouble::Lasting(MapFault::Changed))
            })?)
        })
    }

    /// Where an answer's bytes start, and the file's length if it gives that.
    fn check(&self, response: &Response<Body>) -> Result<(u64, Option<u64>), Trouble> {
        if !response.status().is_success() {
            return Err(Trouble::Lasting(MapFault::Network(refusal(response))));
        }
        if version(response).is_some_and(|version| version != self.head.version) {
            return Err(Trouble::Lasting(MapFault::Changed));
        }
        Ok(content_range(response).map_or((0, None), |(start, total)| (start, Some(total))))
    }
}

fn version(response: &Response<Body>) -> Option<String> {
    let tag = header(response, "etag").map(|tag| tag.trim_start_matches("W/"));
    tag.or(header(response, "last-modified")).map(str::to_owned)
}

/// The start and the total of `bytes 0-99/1234`.
fn content_range(response: &Response<Body>) -> Option<(u64, u64)> {
    let (range, total) =
        header(response, "content-range")?.strip_prefix("bytes ")?.split_once('/')?;
    Some((range.split_once('-')?.0.parse().ok()?, total.parse().ok()?))
}

fn read_exactly(mut body: impl Read, length: u64) -> Result<Vec<u8>, Trouble> {
    let mut bytes = vec![0; length as usize];
    body.read_exact(&mut bytes)?;
    // A connection is used again only once its answer's end has been seen.
    drop(body.read(&mut [0]));
    Ok(bytes)
}

fn first_chunk(url: &str, response: Response<Body>, store: &Store) -> Result<Head, Trouble> {
    let Some((0, length)) = content_range(&response) else {
        return Err(Trouble::Passing("the server sends another range than was asked for".into()));
    };
    let version = version(&response);
    let bytes = read_exactly(response.into_body().into_reader(), length.min(CHUNK))?;
    let version = version.unwrap_or_else(|| Key::of(&bytes).0.to_string());
    let head = Head { length, version, has_ranges: true };
    store.put(Key::of((Key::of((url, &head)), 0_u64, bytes.len() as u64)), &bytes);
    Ok(head)
}

/// From a server that ignores ranges. Unless it says that the file is the same, all of it is read.
fn all_at_once(url: &str, response: Response<Body>, store: &Store) -> Result<Head, Trouble> {
    let (version, length) = (version(&response), response.body().content_length());
    let mut body = response.into_body().into_reader();
    let mut keep = |key| {
        let mut trouble = None;
        let file = store.file(key, |draft| {
            trouble = io::copy(&mut body, draft).err().map(Trouble::from);
            trouble.as_ref().map_or(Ok(()), |_| Err(MapFault::CutOff))
        });
        file.map_err(|fault| trouble.unwrap_or(Trouble::Lasting(fault)))
    };
    if let (Some(version), Some(length)) = (version.clone(), length) {
        let head = Head { length, version, has_ranges: false };
        return keep(Key::of((url, &head))).map(|_| head);
    }
    // The entry's name depends on what comes, so it is first kept under another.
    let mut unnamed = keep(Key::of((url, std::time::SystemTime::now())))?;
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    let length = io::copy(&mut unnamed, &mut hasher)?;
    let version = version.unwrap_or_else(|| hasher.digest128().to_string());
    let head = Head { length, version, has_ranges: false };
    let kept = store.file(Key::of((url, &head)), |draft| {
        Ok(unnamed.rewind().and_then(|()| io::copy(&mut unnamed, draft)).map(drop)?)
    });
    kept.map(|_| head).map_err(Trouble::Lasting)
}
