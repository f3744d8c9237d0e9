//! Property lists as a driver reports them back.

/// The properties that an object was created with, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pairs<K>(pub Vec<(K, u64)>);

impl<K: PartialEq> Pairs<K> {
    /// The value given for `key`.
    pub fn get(&self, key: K) -> Option<u64> {
        self.0.iter().find(|pair| pair.0 == key).map(|pair| pair.1)
    }
}

/// How a sub-device was cut from its parent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Partition<S> {
    /// The way of cutting.
    pub scheme: S,
    /// What follows the scheme in its property list: compute units for each part, an affinity
    /// domain, or a list of counts or names with that list's end marker.
    pub arguments: Vec<i64>,
}
