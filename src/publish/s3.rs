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
use super::{Remote, Settings, Upload, manifest};
use crate::console::Progress;
use crate::problem::{Problem, Result, clip};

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

impl Bucket {
    pub fn open(url: &str, settings: &Settings) -> Result<Self> {
        let (bucket, prefix) = split(url).ok_or_else(|| {
            Problem::new("an S3 target looks like s3://bucket or s3://bucket/prefix")
                .remedy("credentials go in the environment, never in the URL")
        })?;
        let mut builder = AmazonS3Builder::from_env().with_bucket_name(bucket).with_retry(RETRY);
        for (key, value) in [(Key::Endpoint, &settings.endpoint), (Key::Region, &settings.region)] {
            builder = value.iter().fold(builder, |builder, value| builder.with_config(key, value));
        }
        let value = |key| builder.get_config_value(&key).filter(|value| !value.is_empty());
        let has_keys = value(Key::AccessKeyId).is_some() && value(Key::SecretAccessKey).is_some();
        let has_role = value(Key::WebIdentityTokenFile).is_some() && value(Key::RoleArn).is_some();
        // Left to itself, the library would go on to ask an instance metadata service.
        if !has_keys && !has_role && !settings.instance_metadata {
            return Err(Problem::new("there are no S3 credentials")
                .remedy("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; to use a cloud machine's role, set `instance_metadata = true` on the target"));
        }
        let secrets: Vec<_> = [Key::SecretAccessKey, Key::Token, Key::AccessKeyId]
            .into_iter()
            .filter_map(value)
            .collect();
        // The library panics on text that cannot go into a header or a URL.
        let is_plain = |text: &String| text.bytes().all(|byte| byte.is_ascii_graphic());
        let endpoint = value(Key::S3Endpoint).or(value(Key::Endpoint));
        let is_url = |text: &String| {
            is_plain(text)
                && url::Url::parse(text)
                    .is_ok_and(|url| url.has_host() && url.username().is_empty())
        };
        if !secrets.iter().chain(&value(Key::Region)).all(is_plain) || !endpoint.iter().all(is_url)
        {
            return Err(Problem::new("an S3 credential, region or endpoint is malformed")
                .remedy("look for a stray space or line break, or a missing https://"));
        }
        let is_plain_http = endpoint.is_some_and(|endpoint| endpoint.starts_with("http://"));
        let failed = |error: &dyn std::fmt::Display| failure("set up S3", error, &secrets);
        let store =
            builder.with_allow_http(is_plain_http).build().map_err(|error| failed(&error))?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|error| failed(&error))?;
        Ok(Self { store, prefix, runtime, secrets })
    }

    fn key(&self, path: &str) -> Result<Path> {
        Path::parse(format!("{}{path}", self.prefix)).map_err(Problem::new)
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

fn split(url: &str) -> Option<(&str, String)> {
    let rest = url
        .get(..5)
        .filter(|scheme| scheme.eq_ignore_ascii_case("s3://"))
        .map(|_| url[5..].trim_end_matches('/'))?;
    let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
    let is_name = !bucket.is_empty()
        && bucket.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    let prefix = if prefix.is_empty() {
        String::new()
    } else {
        crate::files::is_plain_path(prefix).then(|| format!("{prefix}/"))?
    };
    is_name.then_some((bucket, prefix))
}

fn failure(action: &str, error: &dyn std::fmt::Display, secrets: &[String]) -> Problem {
    let text = error.to_string();
    // What follows a server's message repeats the signed request, sometimes in hex.
    let text = text.split("</Message>").next().unwrap_or_default().replace('\n', " ");
    let text = secrets.iter().fold(text, |text, secret| text.replace(secret, "***"));
    Problem::new(format!("cannot {action}: {}", clip(&text, 600)))
}

impl Store for Bucket {
    fn inspect(&mut self) -> Result<Remote> {
        let (folder, manifest) = (self.key("")?, self.key(manifest::NAME)?);
        let inspected = self.runtime.block_on(async {
            let (mut remote, mut listing) = (Remote::default(), self.store.list(Some(&folder)));
            while let Some(object) = listing.try_next().await? {
                remote.sizes.extend(
                    object
                        .location
                        .as_ref()
                        .strip_prefix(&self.prefix)
                        .map(|path| (path.to_owned(), object.size)),
                );
            }
            if remote.sizes.contains_key(manifest::NAME) {
                remote.manifest = Some(self.store.get(&manifest).await?.bytes().await?.into());
            }
            object_store::Result::<_>::Ok(remote)
        });
        inspected.map_err(|error| {
            failure("list the bucket", &error, &self.secrets)
                .remedy("check the bucket's name, the endpoint and the credentials")
        })
    }

    fn put_manifest(&self, bytes: Vec<u8>) -> Result<()> {
        self.runtime.block_on(self.send(
            manifest::NAME,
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
                    upload.cache_control(),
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
