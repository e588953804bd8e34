//! The real client against the real server.

mod moving;
mod publishing;
mod trials;
mod volunteer;
