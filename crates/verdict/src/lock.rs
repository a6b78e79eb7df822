use std::sync::{Mutex, MutexGuard, PoisonError};

/// A worker's panic is reported by itself, and must not keep the others from tidying up.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
