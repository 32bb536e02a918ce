//! The link check, against a server of the test's own.
//! `only_allowed` keeps it from asking any other.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use serde_json::json;

use super::project::{LOCAL_CONFIG, guarded};

/// Answers `/404` with 404, and so on. Gives its address, and the paths that were asked for.
fn serve() -> (String, Receiver<String>) {
    let (listener, (sender, asked)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let status = &head[0]["GET /".len()..][..3];
            sender.send(status.to_owned()).unwrap();
            write!(
                stream,
                "HTTP/1.1 {status} X\r\nLocation: /410\r\nContent-Length: 0\r\n\r\n"
            )
            .unwrap();
        }
    });
    (address, asked)
}

#[test]
fn dead_links_are_reported_and_nothing_else_is_asked() {
    if which::which("curl").is_err() {
        return;
    }
    let (project, (host, asked), (unlisted, asked_unlisted)) = (guarded(), serve(), serve());
    let answer = format!(
        "See http://{unlisted}/404, [this](http://{host}/404), <http://{host}/200>, \
         http://{host}/302 and http://{host}/503."
    );
    let stop = |enabled: bool, max_links: u8| {
        let check = json!({
            "enabled": enabled,
            "max_links": max_links,
            "allow_hosts": [host],
            "only_allowed": true,
        });
        project.write(LOCAL_CONFIG, json!({ "link_check": check }).to_string());
        let run = project.hook("Stop", json!({ "last_assistant_message": answer }));
        let mut paths: Vec<String> = asked.try_iter().collect();
        paths.sort();
        (run, paths.join(" "))
    };
    assert_eq!(stop(false, 9).1, "");
    assert_eq!(stop(true, 2).1, "404");
    let (run, paths) = stop(true, 9);
    run.decides("notice")
        .says(&format!(": http://{host}/404 (404)\""));
    assert_eq!(paths, "200 302 404 503");
    assert!(asked_unlisted.try_recv().is_err());
}
