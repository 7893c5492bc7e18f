//! Publishes to an S3-compatible bucket.

mod http;
mod settings;

pub use settings::Address;

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::aws::{AmazonS3, AmazonS3ConfigKey as Key};
use object_store::path::Path;
use object_store::{
    Attribute, Attributes, BackoffConfig, Error, ObjectStore, ObjectStoreExt, RetryConfig,
};
use tokio::runtime::Runtime;

use super::transfer::{self, FileTarget};
use super::{Destination, NestedSite, PublishPlan, Remote, Upload, target_error};
use crate::console::Progress;
use crate::model::words::clip;
use crate::model::{Edition, Problem, Result};
use crate::output::{placement, receipt};
use crate::site::TargetSettings;

const PARALLEL_UPLOADS: usize = 32;
const RETRY: RetryConfig = RetryConfig {
    backoff: BackoffConfig {
        init_backoff: Duration::from_millis(200),
        max_backoff: Duration::from_secs(4),
        base: 2.0,
    },
    max_retries: 8,
    retry_timeout: Duration::from_secs(90),
};

pub struct Bucket {
    client: AmazonS3,
    /// The prefix of every key: empty, or ending in a slash.
    prefix: String,
    edition: Edition,
    deletes_one_by_one: bool,
    runtime: Runtime,
    /// The credentials to mask in messages, since a server's error can quote them.
    secrets: Vec<String>,
}

impl Bucket {
    pub fn open(url: &str, target: &TargetSettings, edition: Edition) -> Result<Self> {
        let Address { bucket, prefix } = Address::parse(url)?;
        use_ring_for_tls();
        let builder = settings::builder(bucket, target)?;
        let secrets = settings::secrets(&builder);
        let bulk_setting = builder.get_config_value(&Key::DisableBulkDelete);
        let deletes_one_by_one = bulk_setting
            .is_some_and(|value| ["1", "true", "on", "yes", "y"].contains(&&*value.to_lowercase()));

        let failed = |error: &dyn std::fmt::Display| s3_error("set up S3", error, &secrets);
        let builder = builder.with_retry(RETRY).with_http_connector(http::Connector);
        let client = builder.build().map_err(|error| failed(&error))?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| failed(&error))?;
        Ok(Self { client, prefix, edition, deletes_one_by_one, runtime, secrets })
    }

    fn key(&self, path: &str) -> Result<Path> {
        Path::parse(format!("{}{path}", self.prefix)).map_err(target_error)
    }

    async fn send(&self, path: &str, bytes: Vec<u8>, attributes: Attributes) -> Result<()> {
        let sent = self.client.put_opts(&self.key(path)?, bytes.into(), attributes.into()).await;
        sent.map(drop).map_err(|error| s3_error(&format!("upload {path}"), &error, &self.secrets))
    }

    /// Reads the first bytes of `key`, a path from the bucket's root. Returns `None` if it is
    /// missing or forbidden, since credentials for one prefix may not read another.
    fn read_header(&self, key: &str) -> Result<Option<Vec<u8>>> {
        let Ok(path) = Path::parse(key) else { return Ok(None) };
        match self.runtime.block_on(self.client.get_range(&path, 0..placement::HEADER_BYTES)) {
            Ok(bytes) => Ok(Some(bytes.into())),
            Err(Error::NotFound { .. } | Error::PermissionDenied { .. }) => Ok(None),
            Err(error) => Err(s3_error(&format!("read {key}"), &error, &self.secrets)),
        }
    }

    /// Fails if a folder above the prefix holds the public edition.
    fn refuse_public_parent(&self) -> Result<()> {
        let ends = self.prefix.match_indices('/').map(|(slash, _)| slash + 1);
        for end in [0].into_iter().chain(ends).filter(|&end| end < self.prefix.len()) {
            let folder = &self.prefix[..end];
            let header = self.read_header(&format!("{folder}{}", receipt::NAME))?;
            if header.as_deref().and_then(placement::listed_edition) == Some(Edition::Public) {
                let message =
                    format!("the target lies inside /{folder}, which holds the public edition");
                return Err(
                    target_error(message).remedy("give the member edition a bucket of its own")
                );
            }
        }
        Ok(())
    }
}

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, and aws-lc takes minutes to compile"
)]
fn use_ring_for_tls() {
    // It fails only if this has been done already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

fn headers(content_type: String, cache_control: String) -> Attributes {
    Attributes::from_iter([
        (Attribute::ContentType, content_type),
        (Attribute::CacheControl, cache_control),
    ])
}

/// Describes a failed action, with the credentials masked.
fn s3_error(action: &str, error: &dyn std::fmt::Display, secrets: &[String]) -> Problem {
    let text = error.to_string();
    // What follows a server's message repeats the signed request, sometimes in hex.
    let text = text.split("</Message>").next().unwrap_or_default().replace('\n', " ");
    let text = secrets.iter().fold(text, |text, secret| text.replace(secret, "***"));
    target_error(format!("cannot {action}: {}", clip(&text, 600)))
}

impl Destination for Bucket {
    fn inspect(&mut self) -> Result<Remote> {
        let (folder, receipt) = (self.key("")?, self.key(receipt::NAME)?);
        let inspected = self.runtime.block_on(async {
            let (mut remote, mut listing) = (Remote::default(), self.client.list(Some(&folder)));
            while let Some(object) = listing.try_next().await? {
                if let Some(path) = object.location.as_ref().strip_prefix(&self.prefix) {
                    remote.sizes.insert(path.into(), object.size);
                }
            }
            if remote.sizes.contains_key(receipt::NAME) {
                remote.receipt = Some(self.client.get(&receipt).await?.bytes().await?.into());
            }
            object_store::Result::<_>::Ok(remote)
        });
        let mut remote = inspected.map_err(|error| {
            s3_error("list the bucket", &error, &self.secrets)
                .remedy("check the bucket's name, the endpoint and the credentials")
        })?;
        if self.edition == Edition::Member {
            self.refuse_public_parent()?;
        }
        remote.nested =
            NestedSite::find(&remote, |list| self.read_header(&format!("{}{list}", self.prefix)))?;
        Ok(remote)
    }

    fn apply(&mut self, plan: &PublishPlan) -> Result<()> {
        transfer::apply(self, plan)
    }
}

impl FileTarget for Bucket {
    fn put_receipt(&self, bytes: Vec<u8>) -> Result<()> {
        let headers = headers("text/plain; charset=utf-8".into(), "no-store".into());
        self.runtime.block_on(self.send(receipt::NAME, bytes, headers))
    }

    fn put(&self, uploads: &[&Upload], progress: &Progress) -> Result<()> {
        let put = async |upload: &&Upload| {
            let mut headers = headers(upload.route().content_type(), upload.cache_control());
            if upload.is_gzipped() {
                headers.insert(Attribute::ContentEncoding, "gzip".into());
            }
            self.send(upload.path, upload.bytes()?.into(), headers)
                .await
                .inspect(|()| progress.advance(1))
        };
        self.runtime
            .block_on(stream::iter(uploads).map(Ok).try_for_each_concurrent(PARALLEL_UPLOADS, put))
    }

    fn delete(&self, paths: &[&str]) -> Result<()> {
        let keys: Vec<_> = paths.iter().map(|path| self.key(path)).collect::<Result<_>>()?;
        // A bulk delete fails key by key, so every result is looked at.
        let deleted = self.client.delete_stream(stream::iter(keys).map(Ok).boxed());
        let results: Vec<_> = self.runtime.block_on(deleted.collect());
        for error in results.into_iter().filter_map(Result::err) {
            match error {
                Error::NotFound { .. } if self.deletes_one_by_one => {}
                // The service has no bulk delete, so nothing was deleted.
                Error::NotFound { source, .. } => {
                    return Err(s3_error("delete old files", &source, &self.secrets).remedy(
                        "they are still served. If the service has no bulk delete, publish again with AWS_DISABLE_BULK_DELETE=true",
                    ));
                }
                error => {
                    return Err(s3_error("delete an old file", &error, &self.secrets)
                        .remedy("publish again to finish"));
                }
            }
        }
        Ok(())
    }
}
