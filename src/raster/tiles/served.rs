//! Small files from a server. Each is kept, and so is its absence, and is asked about again only when
//! the server said that it might have changed.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};
use ureq::Body;
use ureq::http::Response;

use crate::raster::MapFault;
use crate::raster::http::{Client, Trouble, header, refusal};
use crate::raster::store::{Key, Store};
use crate::raster::threads::lock;

const MOST_BYTES: u64 = 64 << 20;
/// After the server has failed, what is kept is taken without asking for this long.
const OFFLINE_SPELL: Duration = Duration::from_secs(30);

pub(super) struct Server {
    client: Client,
    store: Arc<Store>,
    last_failure: Mutex<Option<Instant>>,
    /// What it last said of a file that it doesn't have.
    pub last_refusal: Mutex<String>,
}

/// Kept as a line of JSON before the file's bytes.
#[derive(Default, Serialize, Deserialize)]
struct Label {
    fresh_until: Option<SystemTime>,
    tag: Option<String>,
    modified: Option<String>,
}

impl Server {
    pub fn new(url: &str, store: &Arc<Store>) -> Self {
        let (last_failure, last_refusal) = Default::default();
        Self { client: Client::new(url), store: store.clone(), last_failure, last_refusal }
    }

    pub fn is_offline(&self) -> bool {
        lock(&self.last_failure).is_some_and(|time| time.elapsed() < OFFLINE_SPELL)
    }

    /// No bytes stand for no file.
    pub fn get(&self, url: &str) -> Result<Vec<u8>, MapFault> {
        let key = Key::of(("tile", url));
        let kept = self.store.get(key).and_then(|entry| {
            let end = entry.iter().position(|&byte| byte == b'\n')?;
            Some((serde_json::from_slice::<Label>(&entry[..end]).ok()?, entry[end + 1..].to_vec()))
        });
        let is_kept = kept.is_some();
        let (label, bytes) = kept.unwrap_or_default();
        if label.fresh_until.is_some_and(|time| SystemTime::now() < time)
            || is_kept && self.is_offline()
        {
            return Ok(bytes);
        }
        let conditions = [("if-none-match", &label.tag), ("if-modified-since", &label.modified)];
        let condition =
            conditions.iter().find_map(|&(name, value)| Some((name, value.as_deref()?)));
        let answer = self.client.get(url, condition.as_slice(), !is_kept, |response| {
            let mut new = label_of(&response);
            let body = match response.status().as_u16() {
                200 => response.into_body().into_with_config().limit(MOST_BYTES).read_to_vec()?,
                304 if is_kept => {
                    (new.tag, new.modified) = (label.tag.clone(), label.modified.clone());
                    bytes.clone()
                }
                // Amazon's S3 says "forbidden" of what it doesn't have.
                204 | 403 | 404 | 410 => {
                    *lock(&self.last_refusal) = refusal(&response);
                    // Reading to the end frees the connection for the next request.
                    drop(response.into_body().read_to_vec());
                    (new.tag, new.modified) = (None, None);
                    Vec::new()
                }
                _ => return Err(Trouble::Lasting(MapFault::Network(refusal(&response)))),
            };
            Ok((new, body))
        });
        match answer {
            Err(Trouble::Passing(_)) if is_kept => {
                *lock(&self.last_failure) = Some(Instant::now());
                Ok(bytes)
            }
            answer => {
                let (label, bytes) = answer?;
                let line = serde_json::to_vec(&label).unwrap_or_default();
                self.store.put(key, &[&line[..], b"\n", &bytes].concat());
                Ok(bytes)
            }
        }
    }
}

fn label_of(response: &Response<Body>) -> Label {
    let rules = header(response, "cache-control").filter(|rules| !rules.contains("no-cache"));
    let age = rules.into_iter().flat_map(|rules| rules.split(','));
    let age = age.filter_map(|rule| rule.trim().strip_prefix("max-age=")?.parse().ok()).next();
    Label {
        fresh_until: age.and_then(|age| SystemTime::now().checked_add(Duration::from_secs(age))),
        tag: header(response, "etag").map(str::to_owned),
        modified: header(response, "last-modified").map(str::to_owned),
    }
}
