//! Which parts of a Kubernetes object are secret, going by its types and its keys.

/// How secret one place in a value is. All that is inside it is at least as secret.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Secrecy {
    /// Inside a type whose bytes are known to be no secret.
    Public,
    #[default]
    Unknown,
    /// Inside a Secret, or a list of them.
    Secret,
    /// A Secret's data, or its annotations, into which deploy tools copy the data. Only keys show.
    Hidden,
    /// One value of those, all of which goes.
    Value,
    /// A field that is marked `redact`. None of it shows, under any setting.
    Redacted,
}

impl Secrecy {
    /// For a value whose `type_name` this is. The last name in it counts, so that a pointer, a list
    /// or a `PartialObjectMeta` is as secret as what it holds.
    #[inline]
    pub(crate) fn of_path(self, type_name: &str) -> Self {
        let mut path = type_name.as_bytes();
        while let [start @ .., b'>'] = path {
            path = start;
        }
        match path {
            _ if path.ends_with(b"::Secret") => self.of_type(b"Secret"),
            _ if path.ends_with(b"::ByteString") => self.of_type(b"ByteString"),
            _ => self,
        }
    }

    /// For a value of the type with this name, which has no path.
    pub(crate) fn of_type(self, name: &[u8]) -> Self {
        match (name, self) {
            (b"Secret", _) => self.max(Self::Secret),
            (b"ByteString", Self::Unknown | Self::Secret) => Self::Hidden,
            // The other types of the API that have a `ByteString`.
            (
                b"ConfigMap"
                | b"WebhookClientConfig"
                | b"APIServiceSpec"
                | b"CertificateSigningRequestSpec"
                | b"CertificateSigningRequestStatus",
                Self::Unknown,
            ) => Self::Public,
            _ => self,
        }
    }
}

/// What a key or a string says about Secrets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Word {
    #[default]
    Other,
    Kind,
    /// The kind `Secret` or `SecretList`.
    Secret,
    Data,
    Type,
    /// Such as `Opaque`. It is all that tells a Secret in a list, whose items have no `kind`.
    TypeOfSecret,
    /// A key that only a Secret has.
    StringData,
    Annotations,
    /// The annotation in which kubectl keeps a copy of the whole object.
    LastApplied,
    /// Such a copy of a Secret.
    CopyOfSecret,
}

impl Word {
    #[inline]
    pub(crate) fn of(text: &[u8]) -> Self {
        match text {
            b"kind" => Self::Kind,
            b"Secret" | b"SecretList" => Self::Secret,
            b"data" => Self::Data,
            b"type" => Self::Type,
            b"Opaque" | b"helm.sh/release.v1" | b"bootstrap.kubernetes.io/token" => {
                Self::TypeOfSecret
            }
            [b'k', ..] if text.starts_with(b"kubernetes.io/") => Self::TypeOfSecret,
            [.., b't'] if text.ends_with(b".io/secret") => Self::TypeOfSecret,
            b"stringData" | b"string_data" => Self::StringData,
            b"annotations" => Self::Annotations,
            b"kubectl.kubernetes.io/last-applied-configuration" => Self::LastApplied,
            [b'{', ..] if is_copy_of_secret(text) => Self::CopyOfSecret,
            _ => Self::Other,
        }
    }
}

/// kubectl sorts the keys, so a Secret's own `kind` is just before its `metadata`. In a reference to
/// a Secret it is not.
fn is_copy_of_secret(json: &[u8]) -> bool {
    let mut words = json.split(|byte| b"\"\\:, ".contains(byte)).filter(|word| !word.is_empty());
    let mut last: [&[u8]; 3] = [b""; 3];
    words.any(|word| {
        last = [last[1], last[2], word];
        last == [&b"kind"[..], b"Secret", b"metadata"]
    })
}

/// Follows the entries of one object. Its `kind` may come after its `data`, so it can turn out more
/// secret than it was taken for. Its reader must then take back what it has made of it.
#[derive(Clone, Copy)]
pub(crate) struct Object {
    secrecy: Secrecy,
    key: Word,
    has_kind: bool,
    has_data: bool,
}

impl Object {
    #[inline]
    pub(crate) fn new(secrecy: Secrecy) -> Self {
        Self { secrecy, key: Word::Other, has_kind: false, has_data: false }
    }

    #[inline]
    pub(crate) fn note_key(&mut self, key: Word) {
        self.key = key;
        self.has_kind |= key == Word::Kind;
        self.has_data |= key == Word::Data;
    }

    /// That of what is under the latest key.
    #[inline]
    pub(crate) fn inside(&self) -> Secrecy {
        match (self.secrecy, self.key) {
            (Secrecy::Secret, Word::Data | Word::StringData | Word::Annotations) => Secrecy::Hidden,
            (Secrecy::Hidden, _) => Secrecy::Value,
            _ => self.secrecy,
        }
    }

    /// What the object really is, if `value` under the latest key shows it to be more secret.
    #[inline]
    pub(crate) fn revealed_by(&self, value: Word) -> Option<Secrecy> {
        let secrecy = match (self.key, value) {
            (Word::Kind, Word::Secret) | (Word::StringData, _) => Secrecy::Secret,
            (Word::Type, Word::TypeOfSecret) if self.has_data => Secrecy::Secret,
            (Word::LastApplied, Word::CopyOfSecret) => Secrecy::Hidden,
            _ => return None,
        };
        Some(secrecy).filter(|it| *it > self.secrecy)
    }

    /// The same for an object whose end is missing. Its `kind` may have been there.
    pub(crate) fn revealed_by_cut(&self) -> Option<Secrecy> {
        let may_be_secret = self.has_data && !self.has_kind && self.secrecy == Secrecy::Unknown;
        may_be_secret.then_some(Secrecy::Secret)
    }
}
