//! An S3-compatible bucket as a target.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::path::Path;
use object_store::{
    Attribute, Attributes, BackoffConfig, ObjectStore, ObjectStoreExt, RetryConfig,
};
use tokio::runtime::Runtime;

use super::transfer::Store;
use super::{Remote, Upload};
use crate::console::Progress;
use crate::model::words::clip;
use crate::model::{Kind, Problem, Result};
use crate::output::receipt;
use crate::site::TargetSettings;
use crate::system::files;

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
    store: AmazonS3,
    /// Empty, or ending in a slash.
    prefix: String,
    runtime: Runtime,
    /// A server's error can quote the credentials that it was sent.
    secrets: Vec<String>,
}

/// The parts of an `s3://` URL.
struct Address<'u> {
    bucket: &'u str,
    /// Empty, or ending in a slash.
    prefix: String,
}

impl Bucket {
    pub fn open(url: &str, settings: &TargetSettings) -> Result<Self> {
        let Address { bucket, prefix } = address(url).ok_or_else(|| {
            Problem::error(
                Kind::Target,
                "an S3 target looks like s3://bucket or s3://bucket/prefix",
            )
            .remedy("credentials go in the environment, never in the URL")
        })?;
        use_ring_for_tls();
        let mut builder = AmazonS3Builder::from_env().with_bucket_name(bucket).with_retry(RETRY);
        if let Some(endpoint) = &settings.endpoint {
            builder = builder.with_config(Key::Endpoint, endpoint);
        }
        if let Some(region) = &settings.region {
            builder = builder.with_config(Key::Region, region);
        }
        // Left to itself, the library would go on to ask an instance metadata service.
        if !has_credentials(&builder) && !settings.instance_metadata {
            return Err(Problem::error(Kind::Target, "there are no S3 credentials")
                .remedy("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; to use a cloud machine's role, set `instance_metadata = true` on the target"));
        }
        let secrets = [Key::SecretAccessKey, Key::Token, Key::AccessKeyId];
        let secrets: Vec<_> =
            secrets.into_iter().filter_map(|key| setting(&builder, key)).collect();
        let endpoint = setting(&builder, Key::S3Endpoint).or(setting(&builder, Key::Endpoint));
        let region = setting(&builder, Key::Region);
        // The library panics on text that cannot go into a header or a URL.
        let is_well_formed = secrets.iter().chain(&region).all(|text| is_plain(text))
            && endpoint.as_deref().is_none_or(is_url);
        if !is_well_formed {
            return Err(Problem::error(
                Kind::Target,
                "an S3 credential, region or endpoint is malformed",
            )
            .remedy("look for a stray space or line break, or a missing https://"));
        }

        let is_plain_http = endpoint.is_some_and(|endpoint| endpoint.starts_with("http://"));
        let failed = |error: &dyn std::fmt::Display| failure("set up S3", error, &secrets);
        let store =
            builder.with_allow_http(is_plain_http).build().map_err(|error| failed(&error))?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        Ok(Self { store, prefix, runtime: runtime.map_err(|error| failed(&error))?, secrets })
    }

    fn key(&self, path: &str) -> Result<Path> {
        Path::parse(format!("{}{path}", self.prefix))
            .map_err(|error| Problem::error(Kind::Target, error))
    }

    async fn send(
        &self,
        path: &str,
        bytes: Vec<u8>,
        content_type: String,
        cache_control: &str,
    ) -> Result<()> {
        let attributes = Attributes::from_iter([
            (Attribute::ContentType, content_type),
            (Attribute::CacheControl, cache_control.into()),
        ]);
        let sent = self.store.put_opts(&self.key(path)?, bytes.into(), attributes.into()).await;
        sent.map(drop).map_err(|error| failure(&format!("upload {path}"), &error, &self.secrets))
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

fn address(url: &str) -> Option<Address<'_>> {
    let (scheme, rest) = url.split_once("://")?;
    let rest = rest.trim_end_matches('/');
    let (bucket, folder) = rest.split_once('/').unwrap_or((rest, ""));
    let is_name = !bucket.is_empty()
        && bucket.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    let prefix = match folder {
        "" => String::new(),
        _ if files::is_plain_path(folder) => format!("{folder}/"),
        _ => return None,
    };
    (scheme.eq_ignore_ascii_case("s3") && is_name).then_some(Address { bucket, prefix })
}

fn setting(builder: &AmazonS3Builder, key: Key) -> Option<String> {
    builder.get_config_value(&key).filter(|value| !value.is_empty())
}

fn has_credentials(builder: &AmazonS3Builder) -> bool {
    let has = |key| setting(builder, key).is_some();
    (has(Key::AccessKeyId) && has(Key::SecretAccessKey))
        || (has(Key::WebIdentityTokenFile) && has(Key::RoleArn))
}

fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_graphic())
}

fn is_url(text: &str) -> bool {
    is_plain(text)
        && url::Url::parse(text).is_ok_and(|url| url.has_host() && url.username().is_empty())
}

fn failure(action: &str, error: &dyn std::fmt::Display, secrets: &[String]) -> Problem {
    let text = error.to_string();
    // What follows a server's message repeats the signed request, sometimes in hex.
    let text = text.split("</Message>").next().unwrap_or_default().replace('\n', " ");
    let text = secrets.iter().fold(text, |text, secret| text.replace(secret, "***"));
    Problem::error(Kind::Target, format!("cannot {action}: {}", clip(&text, 600)))
}

impl Store for Bucket {
    fn inspect(&mut self) -> Result<Remote> {
        let (folder, receipt) = (self.key("")?, self.key(receipt::NAME)?);
        let inspected = self.runtime.block_on(async {
            let (mut remote, mut listing) = (Remote::default(), self.store.list(Some(&folder)));
            while let Some(object) = listing.try_next().await? {
                if let Some(path) = object.location.as_ref().strip_prefix(&self.prefix) {
                    remote.sizes.insert(path.into(), object.size);
                }
            }
            if remote.sizes.contains_key(receipt::NAME) {
                remote.receipt = Some(self.store.get(&receipt).await?.bytes().await?.into());
            }
            object_store::Result::<_>::Ok(remote)
        });
        inspected.map_err(|error| {
            failure("list the bucket", &error, &self.secrets)
                .remedy("check the bucket's name, the endpoint and the credentials")
        })
    }

    fn put_receipt(&self, bytes: Vec<u8>) -> Result<()> {
        self.runtime.block_on(self.send(
            receipt::NAME,
            bytes,
            "text/plain; charset=utf-8".into(),
            "no-store",
        ))
    }

    fn put(&self, uploads: &[&Upload], progress: &Progress) -> Result<()> {
        self.runtime.block_on(stream::iter(uploads).map(Ok).try_for_each_concurrent(
            PARALLEL_UPLOADS,
            |upload| async move {
                self.send(
                    upload.path,
                    upload.bytes()?.into(),
                    upload.content_type(),
                    &upload.cache_control(),
                )
                .await?;
                progress.advance(1);
                Ok(())
            },
        ))
    }

    fn delete(&self, paths: &[&str]) -> Result<()> {
        let keys: Vec<_> = paths.iter().map(|path| self.key(path)).collect::<Result<_>>()?;
        // A bulk delete fails key by key, so every result is looked at.
        let results: Vec<_> = self
            .runtime
            .block_on(self.store.delete_stream(stream::iter(keys).map(Ok).boxed()).collect());
        match results
            .into_iter()
            .filter_map(Result::err)
            .find(|error| !matches!(error, object_store::Error::NotFound { .. }))
        {
            Some(error) => Err(failure("delete an old file", &error, &self.secrets)
                .remedy("publish again to finish")),
            None => Ok(()),
        }
    }
}
