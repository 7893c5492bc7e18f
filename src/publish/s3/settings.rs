//! Reads a bucket's address and credentials from the target and the environment.

use object_store::ClientOptions;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key};

use crate::model::Result;
use crate::publish::target_error;
use crate::site::TargetSettings;
use crate::system::files;

/// The parts of an `s3://` URL.
pub struct Address<'u> {
    pub bucket: &'u str,
    /// The prefix of every key: empty, or ending in a slash.
    pub prefix: String,
}

impl<'u> Address<'u> {
    pub fn parse(url: &'u str) -> Result<Self> {
        Self::try_parse(url).ok_or_else(|| {
            target_error("an S3 target looks like s3://bucket or s3://bucket/prefix")
                .remedy("credentials go in the environment, never in the URL")
        })
    }

    fn try_parse(url: &'u str) -> Option<Self> {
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
        (scheme.eq_ignore_ascii_case("s3") && is_name).then_some(Self { bucket, prefix })
    }

    pub fn is_inside(&self, other: &Address) -> bool {
        self.bucket.eq_ignore_ascii_case(other.bucket) && self.prefix.starts_with(&other.prefix)
    }
}

/// Collects the S3 client's settings, refusing any that would make it panic or contact a service
/// other than the target.
pub fn builder(bucket: &str, target: &TargetSettings) -> Result<AmazonS3Builder> {
    let mut builder = from_environment().with_bucket_name(bucket);
    if let Some(endpoint) = &target.endpoint {
        // The library prefers this key, and `AWS_ENDPOINT_URL_S3` sets it too.
        builder = builder.with_config(Key::S3Endpoint, endpoint);
    }
    if let Some(region) = &target.region {
        builder = builder.with_region(region);
    }
    let refused = |message, remedy| Err(target_error(message).remedy(remedy));
    // Left to itself, the library would go on to ask an instance metadata service.
    if !has_credentials(&builder) && !target.instance_metadata {
        return refused(
            "there are no S3 credentials",
            "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; to use a cloud machine's role, set `instance_metadata = true` on the target",
        );
    }
    let setting = |key| builder.get_config_value(&key);
    let (endpoint, region) =
        (setting(Key::S3Endpoint).or(setting(Key::Endpoint)), setting(Key::Region));
    // The library panics on text that cannot go into a header or a URL.
    if !secrets(&builder).iter().chain(&region).all(|text| is_printable_ascii(text))
        || !endpoint.as_deref().is_none_or(is_url)
    {
        return refused(
            "an S3 credential, region or endpoint is malformed",
            "look for a stray space, line break or <placeholder>, or a missing https://",
        );
    }
    if endpoint.is_none() && region.is_some_and(|region| region == "auto") {
        return refused(
            "the region `auto` is R2's, and there is no endpoint",
            "for AWS, name the bucket's region, such as eu-west-1; for R2, set `endpoint`",
        );
    }
    Ok(builder.with_allow_http(endpoint.is_some_and(|endpoint| endpoint.starts_with("http://"))))
}

/// Reads the `AWS_*` variables. Empty ones are skipped: an unset CI secret arrives as one, and the
/// library would take it for a value.
fn from_environment() -> AmazonS3Builder {
    // `PatchedClient` gives each request a timeout that suits its size.
    let options = ClientOptions::new().with_timeout_disabled();
    let mut builder = AmazonS3Builder::new().with_client_options(options);
    for (name, value) in std::env::vars_os() {
        if let (Some(name), Some(value)) = (name.to_str(), value.to_str())
            && name.starts_with("AWS_")
            && !value.trim().is_empty()
            && let Ok(key) = name.to_ascii_lowercase().parse()
        {
            builder = builder.with_config(key, value);
        }
    }
    builder
}

pub fn secrets(builder: &AmazonS3Builder) -> Vec<String> {
    let keys = [Key::SecretAccessKey, Key::Token, Key::AccessKeyId];
    keys.iter().filter_map(|key| builder.get_config_value(key)).collect()
}

fn has_credentials(builder: &AmazonS3Builder) -> bool {
    let has = |key| builder.get_config_value(&key).is_some();
    (has(Key::AccessKeyId) && has(Key::SecretAccessKey))
        || (has(Key::WebIdentityTokenFile) && has(Key::RoleArn))
}

fn is_printable_ascii(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())
}

fn is_url(text: &str) -> bool {
    (text.starts_with("http://") || text.starts_with("https://"))
        && text.parse::<axum::http::Uri>().is_ok()
        && url::Url::parse(text).is_ok_and(|url| url.has_host() && url.username().is_empty())
}
