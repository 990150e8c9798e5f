//! A client and a server in two processes, which exchange only bytes.
//!
//! The client encrypts its bid with its secret key. A rival, who has only the public key, encrypts
//! another. The server works out whose is higher, and can read neither the bids nor the answer.

use std::{
    env,
    error::Error,
    io::{self, Write},
    process::{Command, Stdio},
};

use blindgate::{Bundle, EvaluationKey, Group, Params, PublicKey, SecretKey};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WIDTH: usize = 16;

fn bits(value: u16) -> [bool; WIDTH] {
    std::array::from_fn(|place| value >> place & 1 == 1)
}

/// Reads the key and two bundles from standard input, and writes the answer to standard output.
fn server() -> Result<()> {
    let mut input = io::stdin().lock();
    let server = EvaluationKey::read_from(&mut input)?.prepare()?;
    let mut bid = || -> Result<_> {
        let bundle = Bundle::read_with(&mut input, &server.read_options())?;
        let bid = bundle.group("bid")?.bits().to_vec();
        if bid.len() == WIDTH { Ok(bid) } else { Err(format!("a bid has {WIDTH} bits").into()) }
    };
    let (client, rival) = (bid()?, bid()?);

    // The client's bid is higher if the rival's minus the client's borrows.
    let mut higher = server.public_constant(false);
    for (client, rival) in client.iter().zip(&rival) {
        higher = server.majority(client, &!rival, &higher)?;
    }
    let answer = Group::new("higher", 1, server.compact(&[higher])?)?;
    Ok(Bundle::new(vec![answer])?.write_to(io::stdout().lock())?)
}

fn rival(public_key: &[u8], bid: u16) -> Result<Bundle> {
    let public = PublicKey::read_from(public_key)?;
    Ok(Bundle::new(vec![Group::new("bid", WIDTH, public.encrypt_bits(&bits(bid))?)?])?)
}

fn to_bytes(
    what: &str,
    write: impl FnOnce(&mut Vec<u8>) -> blindgate::Result<()>,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    println!("{what:<16} {:>9} bytes", bytes.len());
    Ok(bytes)
}

fn client(our_bid: u16, their_bid: u16) -> Result<()> {
    let secret = SecretKey::generate(&Params::default())?;
    let public_key = to_bytes("public key", |out| secret.public_key()?.write_to(out))?;
    let ours = Bundle::new(vec![Group::new("bid", WIDTH, secret.encrypt_bits(&bits(our_bid))?)?])?;
    let theirs = rival(&public_key, their_bid)?;
    let request = [
        to_bytes("evaluation key", |out| secret.evaluation_key()?.write_to(out))?,
        to_bytes("our bid", |out| ours.write_to(out))?,
        to_bytes("the rival's bid", |out| theirs.write_to(out))?,
    ];

    let mut command = Command::new(env::current_exe()?);
    let mut server = command.arg("server").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    server.stdin.take().ok_or("no pipe to the server")?.write_all(&request.concat())?;
    let reply = server.wait_with_output()?.stdout;
    println!("{:<16} {:>9} bytes", "the answer", reply.len());

    let answer = Bundle::read_with(&reply[..], &secret.read_options())?;
    println!("{our_bid} > {their_bid}: {}", secret.decrypt(&answer.group("higher")?.bits()[0])?);
    Ok(())
}

fn main() -> Result<()> {
    if env::args_os().nth(1).is_some_and(|role| role == "server") {
        server()
    } else {
        client(41_000, 39_500)
    }
}
