//! What an operation asks of its caller, beyond being a member.

use wire::{
    Code, Problem,
    accounts::{ApiKey, Role, Scope},
    word,
};

use super::{Caller, Identity};

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    owner: bool,
    keys: Keys,
}

/// Which API keys will do. A connector's key meets no rule.
#[derive(Clone, Copy, Debug)]
enum Keys {
    None,
    Any(Scopes),
    Unmanaged(Scopes),
}

#[derive(Clone, Copy, Debug)]
enum Scopes {
    All(&'static [Scope]),
    OneOf(&'static [Scope]),
}

impl Rule {
    pub const READ: Self = Self::member(Keys::Any(Scopes::All(&[Scope::Read])));
    pub const READ_RECEIPT: Self = Self::member(Keys::Any(Scopes::All(&[])));
    pub const GIVE_UP_KEY: Self = Self::READ_RECEIPT;
    pub const READ_CONVERSATION: Self =
        Self::member(Keys::Unmanaged(Scopes::OneOf(&[Scope::Read, Scope::Ask])));
    pub const READ_AS_OWNER: Self = Self::owner(Keys::Unmanaged(Scopes::All(&[Scope::Read])));
    pub const DENY: Self = Self::member(Keys::Unmanaged(Scopes::All(&[Scope::Decide])));
    pub const ADD_CONNECTOR: Self = Self::member(Keys::Unmanaged(Scopes::All(&Scope::ALL)));
    pub const ASK: Self = Self::owner(Keys::Unmanaged(Scopes::All(&[Scope::Ask])));
    pub const WRITE_MEMORY: Self = Self::owner(Keys::Unmanaged(Scopes::All(&[Scope::Memory])));
    pub const PREPARE: Self = Self::owner(Keys::Unmanaged(Scopes::All(&[Scope::Decide])));
    pub const SIGNED_IN_MEMBER: Self = Self::member(Keys::None);
    pub const SIGNED_IN_OWNER: Self = Self::owner(Keys::None);

    const fn member(keys: Keys) -> Self {
        Self { owner: false, keys }
    }

    const fn owner(keys: Keys) -> Self {
        Self { owner: true, keys }
    }
}

impl Caller {
    /// The checks come in the order that clients rely on: kind of key, role, scope.
    pub fn require(&self, rule: Rule) -> Result<(), Problem> {
        let scopes = match (self.key.as_ref().map(|key| &key.shown), rule.keys) {
            (None, _) => None,
            (Some(key), _) if key.connector => return Err(connector()),
            (Some(_), Keys::None) => return Err(sign_in_needed()),
            (Some(key), Keys::Unmanaged(_)) if key.managed => {
                return Err(Code::ManagedCredentialForbidden.because("A managed key cannot do this."));
            }
            (Some(key), Keys::Any(needed) | Keys::Unmanaged(needed)) => Some((&key.scopes, needed)),
        };
        if rule.owner && !self.is_owner() {
            return Err(Code::OwnerRequired.because("Only an owner of the organization can do this."));
        }
        let lacking = scopes.and_then(|(held, needed)| match needed {
            Scopes::All(needed) => needed.iter().find(|scope| !held.contains(scope)),
            Scopes::OneOf(needed) => {
                needed.first().filter(|_| !needed.iter().any(|scope| held.contains(scope)))
            }
        });
        lacking.map_or(Ok(()), |scope| {
            Err(Code::Forbidden.because(format!("This key lacks the {} scope.", word(scope))))
        })
    }

    /// The caller's key, if it is a connector's.
    pub fn connector(&self) -> Option<&ApiKey> {
        self.key.as_ref().map(|key| &key.shown).filter(|key| key.connector)
    }

    pub fn is_owner(&self) -> bool {
        self.membership.role == Role::Owner
    }
}

impl Identity {
    pub fn require_sign_in(&self) -> Result<(), Problem> {
        if self.key.is_some() { Err(sign_in_needed()) } else { Ok(()) }
    }

    pub fn require_no_connector(&self) -> Result<(), Problem> {
        if self.key.as_ref().is_some_and(|key| key.shown.connector) { Err(connector()) } else { Ok(()) }
    }
}

fn connector() -> Problem {
    Code::Forbidden.because("A connector's key can only feed the floor.")
}

fn sign_in_needed() -> Problem {
    Code::Forbidden.because("This needs a signed-in person, not an API key.")
}
