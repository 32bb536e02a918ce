//! Masking. Tokens are put together here, so that no scanner takes them for real.

use serde_json::json;

use crate::support::log::audited;

const SECRET: &str = "Zq7xW2mK9pLr4Tv8Nb3cY5";

#[test]
fn no_shape_reaches_the_disk() {
    let shapes = [
        "export DB_PASSWORD=§",
        "PGPASSWORD='two §'",
        "STRIPE_KEY=§",
        "client_secret: §",
        r#"{"apiKey": "§"}"#,
        r#"{\"token\":\"§\"}"#,
        "'password' => '§'",
        "password=a&§",
        "login --password §",
        "the password is §",
        "aws configure set aws_secret_access_key §",
        "Authorization: token §",
        "Authorization=Basic §",
        "-H 'Authorization: Basic §'",
        "Cookie: a=b; sid=§",
        "X-Api-Key: §",
        "Bearer §",
        "postgres://me:§@db/x",
        "redis://:a@§@db",
        "https://§@example.com",
        "https://example.com/?key=§",
        "https://example.com/?a=1&sig=§",
        "https://hooks.slack.com/services/T0/B0/§",
        "curl -u me:§ example.com",
        "mysql -u me -p§",
        "redis-cli -h db -a § ping",
        "Server=db;Uid=me;Pwd=§",
        "docker login -p §",
        "sk-ant-§",
        "sk_live_§",
        "ghp_§",
        "github_pat_§",
        "glpat-§",
        "xoxb-§",
        "AIza§",
        "npm_§",
        "hf_§",
        "eyJhbGciOiJI.§.sig",
        "\u{1b}[31mghp_§",
        "キーはsk-§です",
        "-----BEGIN RSA PRIVATE KEY-----\n§",
    ];
    let sandbox = audited();
    for shape in shapes {
        let text = shape.replace('§', SECRET);
        sandbox.replay_with("UserPromptSubmit", json!({ "prompt": text }));
        sandbox.failed(&format!("codex exec x # {text}"), &text);
        let log = sandbox
            .snapshot_of(".claude/logs")
            .into_values()
            .collect::<String>();
        assert!(
            log.contains("[masked]") && !log.contains(&SECRET[..6]),
            "{shape}"
        );
    }
}

#[test]
fn a_cut_leaves_no_half() {
    let sandbox = audited();
    let key = format!(
        "-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----",
        format!("{SECRET}\n").repeat(200)
    );
    sandbox.failed("./show", &format!("{key}\ndone"));
    for padding in [150, 625] {
        let prompt = format!(
            "token={} postgres://me:{SECRET}@db {}",
            "x".repeat(padding),
            "y ".repeat(400)
        );
        sandbox.replay_with("UserPromptSubmit", json!({ "prompt": prompt }));
    }
    sandbox
        .orchex("report log --json")
        .says("done")
        .omits(&SECRET[..6]);
}

#[test]
fn ordinary_text_stays_readable() {
    let texts = [
        "Add basic authentication and Bearer authentication",
        "The token is expired and the key is missing",
        "max_tokens=100 tokenizer: bpe primary_key=True PWD=/srv",
        "src/token.rs:12 tests/test_secrets.py::test_password_reset auth::token::parse",
        "if token == other: see ssh://git@example.com/a and http://localhost:80/@me",
        "mkdir -p task-management-service-backend; \
         mysql -P 3306 at 5dfb2be0c1d2e3f405162738495a6b7c8d9e0f11",
        "パスワードの再設定を直して",
    ];
    let sandbox = audited();
    for text in &texts {
        sandbox.replay_with("UserPromptSubmit", json!({ "prompt": text }));
    }
    assert_eq!(
        sandbox.logged("prompt", "text"),
        json!(texts.map(|text| [text]))
    );
}

#[test]
fn prompts_can_be_left_out() {
    let sandbox = audited();
    sandbox
        .orchex("config set route-audit max_excerpt_chars 0")
        .ok();
    sandbox.replay("UserPromptSubmit");
    assert_eq!(sandbox.logged("prompt", "text"), json!([[null]]));
}
