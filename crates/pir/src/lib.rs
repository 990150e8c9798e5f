//! Private information retrieval: a client fetches records, and the server does not learn which.
//!
//! The two sides exchange only bytes: the server's catalog once, and then a query and its answer.
//!
//! ```
//! use blindgate_pir::{Client, Server};
//!
//! let server = Server::new(&["zero", "", "two", "three"])?;
//! let client = Client::new(server.catalog())?;
//!
//! let query = client.query(&[3, 0])?;
//! let answer = server.answer(query.as_bytes())?;
//! assert_eq!(query.decode(&answer)?, [&b"three"[..], b"zero"]);
//! # Ok::<(), blindgate_base::Error>(())
//! ```
//!
//! The server learns how many records were fetched. The client also learns their neighbours, so this
//! keeps nothing from the client. The parameters are fixed: they give 128 bits of security, and an answer
//! fails to decode less than once in 2^128.

#![forbid(unsafe_code)]

mod client;
mod layout;
mod messages;
mod row;
mod scheme;
mod server;
#[cfg(test)]
mod tests;
mod tree;

pub use client::{Client, Query};
pub use server::Server;
