//! How many may watch one floor. Each viewer costs a post for every batch, which on AWS is billed.

use std::collections::HashMap;

use parking_lot::Mutex;
use wire::UserId;

const MOST_VIEWERS: usize = 500;
const MOST_FOR_ONE_USER: usize = 64;

/// The sockets that each user has open.
#[derive(Default)]
pub struct Audience(Mutex<HashMap<UserId, usize>>);

/// Given up when dropped.
pub struct Place<'a>(&'a Audience, UserId);

impl Audience {
    pub fn join(&self, user: UserId) -> Result<Place<'_>, String> {
        let mut sockets = self.0.lock();
        if sockets.get(&user) == Some(&MOST_FOR_ONE_USER) {
            return Err(format!(
                "You have this floor open {MOST_FOR_ONE_USER} times, which is the most. Close a tab or a script."
            ));
        }
        if sockets.values().sum::<usize>() == MOST_VIEWERS {
            return Err(format!(
                "This floor has {MOST_VIEWERS} viewers, which is the most. Wait for one to leave."
            ));
        }
        *sockets.entry(user).or_default() += 1;
        Ok(Place(self, user))
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.0.0.lock().retain(|user, sockets| {
            *sockets -= usize::from(*user == self.1);
            *sockets > 0
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_floor_refuses_a_newcomer_until_a_viewer_leaves() {
        let audience = Audience::default();
        let mut places: Vec<_> = (0..500).map(|_| audience.join(UserId::mint()).unwrap()).collect();
        assert!(audience.join(UserId::mint()).is_err_and(|why| why.contains("500 viewers")));
        places.pop();
        assert!(audience.join(UserId::mint()).is_ok());
    }
}
