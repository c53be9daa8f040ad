//! Sets and maps as sorted lists. Every user of a lock compiles this crate, and each B-tree or sort would add to
//! that time. These are quick for a short list, and for items that arrive in order.

/// Adds an item, unless the list has it.
pub fn insert<T: Ord>(list: &mut Vec<T>, item: T) {
    if let Err(place) = list.binary_search(&item) {
        list.insert(place, item);
    }
}

/// The value of a key. A new key gets the default value.
pub fn entry<K: Ord, V: Default>(list: &mut Vec<(K, V)>, key: K) -> &mut V {
    let place = list.partition_point(|(other, _)| *other < key);
    if list.get(place).is_none_or(|(other, _)| *other != key) {
        list.insert(place, (key, V::default()));
    }
    &mut list[place].1
}
