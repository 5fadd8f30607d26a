//! What can go wrong while a model is loaded, run or trained.

use crate::weights::FileError;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    pub message: String,
    pub help: Option<String>,
    /// The setting to blame, as its path of keys with dots between them.
    pub key: Option<String>,
}

pub type Result<T> = std::result::Result<T, ModelError>;

impl ModelError {
    pub fn new(message: impl Into<String>) -> Self {
        ModelError { message: message.into(), help: None, key: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        ModelError { help: Some(help.into()), ..self }
    }

    /// Blames `key`, unless a key is blamed already.
    pub fn at(self, key: impl Into<String>) -> Self {
        ModelError { key: self.key.or(Some(key.into())), ..self }
    }
}

impl From<FileError> for ModelError {
    fn from(error: FileError) -> Self {
        ModelError::new(error.to_string())
    }
}
