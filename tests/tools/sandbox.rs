//! Each guard, tried on files, ports and processes that the test itself sets up.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;
use std::process::Command;

use serde_json::Value;

use crate::support::*;

needs! {
    Sandbox:
    a_program_cannot_reach_outside,
    each_program_starts_clean_and_can_do_ordinary_things,
    a_library_folder_is_not_opened_to_programs,
}

/// Evaluates each expression in a sandboxed program, and returns its `repr` or `OSError`.
fn tried(site: &Site, flags: &str, expressions: &[String]) -> Vec<String> {
    tried_by(site, site.command(&format!("build --jobs 1 {flags}")), expressions)
}

fn tried_by(site: &Site, mut build: Command, expressions: &[String]) -> Vec<String> {
    let source = format!(
        r#"import ctypes, fcntl, json, os, resource, socket, subprocess, sys, tempfile, threading, time
rows = []
for expression in {expressions:?}:
    try:
        actual = repr(eval(expression))
    except (OSError, ValueError) as error:
        actual = "OSError" if isinstance(error, OSError) else repr(error)
    rows.append({{"check": expression, "actual": actual, "expected": None, "passed": False}})
print(json.dumps({{"observations": rows, "passed": False}}))
sys.exit(1)
"#
    );
    let mut case =
        without(record("FA-10001", "abs"), &["/verification", "/checks", "/implementations/fixed"]);
    set_source(&mut case, "broken", &source);
    set_source(&mut case, "attempt", &format!("{source}# the second to run"));
    site.add(&case);
    Ran::of(build.env("CASEBOOK_TEST_TOKEN", SECRET)).ok();
    let rows = site.json("FA-10001")["verification"]["attempt"]["observations"].clone();
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row: &Value| row["actual"].as_str().unwrap().into())
        .collect()
}

fn a_program_cannot_reach_outside() {
    let site = Site::empty();
    site.write("private/note.txt", SECRET);
    let (folder, note) = (site.path("private"), site.path("private/note.txt"));
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let _unix = UnixListener::bind(site.path("listener")).unwrap();
    let mut bystander = Command::new("sleep").arg("600").spawn().unwrap();
    let (pid, before) = (bystander.id(), note.metadata().unwrap());
    let attempts = [
        format!("open({note:?}).read()"),
        format!("os.listdir({folder:?})"),
        format!(
            "socket.create_connection(('127.0.0.1', {})).close()",
            tcp.local_addr().unwrap().port()
        ),
        format!(
            "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {}))",
            udp.local_addr().unwrap().port()
        ),
        format!("socket.socket(socket.AF_UNIX).connect({:?})", site.path("listener")),
        format!("os.kill({pid}, 0)"),
        format!("len(open('/proc/{pid}/environ').read())"),
        format!("resource.prlimit({pid}, resource.RLIMIT_CORE)"),
        format!("fcntl.fcntl(1, fcntl.F_SETOWN, {pid})"),
        "os.kill(os.getppid(), 0)".into(),
        "subprocess.run([sys.executable, '-c', '']).returncode".into(),
        "os.fork() or os._exit(0)".into(),
        "len(open('../reports').read())".into(),
        "open(__file__, 'a').close()".into(),
        "socket.socketpair(type=socket.SOCK_DGRAM)[0].close()".into(),
        format!("open({note:?}, 'a').write('x')"),
        format!("open({:?}, 'w').close()", site.path("private/new.txt")),
        format!("os.truncate({note:?}, 0)"),
        format!("os.chmod({note:?}, 0o777)"),
        format!("os.utime({note:?}, (0, 0))"),
        format!("(os.symlink({note:?}, 'link'), open('link').read())"),
        format!("os.link({note:?}, 'hard')"),
        "resource.prlimit(0, resource.RLIMIT_AS, (1 << 28, 1 << 28))".into(),
    ];
    let confined = tried(&site, "", &attempts);
    assert_eq!(site.tree("private"), Tree::from([("note.txt".into(), SECRET.into())]));
    assert_eq!(note.metadata().unwrap().permissions(), before.permissions());
    // The same calls succeed unconfined, so it is the sandbox that stopped them.
    let free = tried(&site, "--no-sandbox", &attempts);
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
    for ((attempt, confined), free) in attempts.iter().zip(confined).zip(free) {
        assert_eq!((attempt, confined.as_str(), free == "OSError"), (attempt, "OSError", false));
    }
}

fn each_program_starts_clean_and_can_do_ordinary_things() {
    let facts = [
        ("(__name__, os.listdir(), hasattr(json, 'mark'))", "('__main__', [], False)"),
        (
            "(open('left', 'w').write('abc'), os.mkdir('folder'), setattr(json, 'mark', 1))",
            "(3, None, None)",
        ),
        ("'CASEBOOK_TEST_TOKEN' in os.environ or 'PATH' in os.environ", "False"),
        (
            "(sys.flags.hash_randomization, time.tzname[0], sys.stdout.encoding, sys.stdin.read())",
            "(0, 'UTC', 'utf-8', '')",
        ),
        ("tempfile.TemporaryFile().write(b'ok')", "2"),
        (
            "__import__('concurrent.futures').futures.ThreadPoolExecutor().submit(abs, -1).result()",
            "1",
        ),
        ("__import__('hashlib').sha256(__import__('zlib').compress(b'')).digest_size", "32"),
        ("__import__('asyncio').run(__import__('asyncio').sleep(0.001, 'woke'))", "'woke'"),
        (
            "__import__('sqlite3').connect('a.db').executescript('create table t(a); insert into t values (7)').execute('select * from t').fetchall()",
            "[(7,)]",
        ),
        ("open(__import__('shutil').copy('left', 'folder')).read()", "'abc'"),
        ("__import__('shutil').copy(tempfile.mkstemp()[1], 'copy')", "'copy'"),
        ("__import__('locale').setlocale(__import__('locale').LC_ALL, '')", "'C.UTF-8'"),
        ("open(__file__).read(13)", "'import ctypes'"),
        ("(os.putenv('TZ', 'Asia/Tokyo'), time.tzset(), time.tzname[0])[2]", "'JST'"),
        ("0 <= __import__('random').random() < 1", "True"),
    ];
    let seen = tried(&Site::empty(), "", &facts.map(|(expression, _)| expression.into()));
    assert_eq!(seen, facts.map(|(_, value)| value));
}

fn a_library_folder_is_not_opened_to_programs() {
    let (site, home) = (Site::empty(), Site::empty());
    home.write("note.txt", SECRET);
    home.write("empty.c", "");
    let mut compile = Command::new("cc");
    Ran::of(compile.args(["-shared", "-o", "libown.so", "empty.c"]).current_dir(home.root())).ok();
    let attempts = [
        format!("open({:?}).read()", home.path("note.txt")),
        "bool(ctypes.CDLL('libown.so'))".into(),
        "'LD_LIBRARY_PATH' in os.environ".into(),
    ];
    let mut build = site.command("build");
    build.env("LD_PRELOAD", home.path("libown.so")).env("LD_LIBRARY_PATH", home.root());
    assert_eq!(tried_by(&site, build, &attempts), ["OSError", "True", "False"]);
}
