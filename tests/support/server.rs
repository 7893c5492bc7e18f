use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use super::Site;

/// A process that is killed when the test ends, however it ends.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}")))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Preview {
    pub port: u16,
    /// The path that the command printed.
    pub entrance: String,
    _process: Running,
}

impl Preview {
    pub fn of(site: &Site, arguments: &str) -> Self {
        let mut process = Running::start(
            site.command(&format!("serve --port 0 --python off {arguments}"))
                .stdout(Stdio::piped()),
        );
        let line =
            BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (port, path) =
            line.strip_prefix("Serving http://127.0.0.1:").unwrap().split_once('/').unwrap();
        Self { port: port.parse().unwrap(), entrance: format!("/{path}"), _process: process }
    }

    pub fn get(&self, path: &str) -> Response {
        get(self.port, path, "Host: localhost")
    }
}

pub struct Response {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub bytes: Vec<u8>,
    pub body: String,
}

/// Written by hand, since a client library would tidy the paths and headers under test.
pub fn get(port: u16, path: &str, headers: &str) -> Response {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.write_all(format!("GET {path} HTTP/1.0\r\n{headers}\r\n\r\n").as_bytes()).unwrap();
    let mut all = Vec::new();
    stream.read_to_end(&mut all).unwrap();
    let (head, bytes) =
        all.split_at(all.windows(4).position(|window| window == b"\r\n\r\n").unwrap() + 4);
    let head = String::from_utf8_lossy(head).to_lowercase();
    Response {
        status: head[9..12].parse().unwrap(),
        head,
        bytes: bytes.into(),
        body: String::from_utf8_lossy(bytes).into(),
    }
}

/// Ports that were free a moment ago.
pub fn free_ports<const N: usize>() -> [u16; N] {
    [(); N]
        .map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap())
        .map(|listener| listener.local_addr().unwrap().port())
}

pub fn is_listening(port: u16) -> bool {
    TcpStream::connect(("127.0.0.1", port)).is_ok()
}
