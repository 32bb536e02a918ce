//! Programs that run another command: `sudo`, `xargs`, `bash -c`, `ssh` and their like.

use super::Simple;

pub enum Inner {
    Words(Vec<String>),
    Script(String),
}

/// Each program, its flags that take a value, and how many operands come before the command.
const PREFIXES: [(&str, &str, usize); 13] = [
    ("sudo doas", "-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    ("env", "-u -C --unset --chdir", 0),
    ("xargs parallel", "-I -n -P -L -d -E -s -a -j --max-args --max-procs --delimiter --arg-file", 0),
    ("timeout", "-s -k --signal --kill-after", 1),
    ("nice ionice", "-n -c -p --adjustment", 0),
    ("time", "-f -o --format --output", 0),
    ("stdbuf", "-i -o -e", 0),
    ("exec", "-a", 0),
    ("nohup setsid command builtin busybox caffeinate unbuffer", "", 0),
    ("flock", "-w -E --timeout", 1),
    ("chroot taskset", "", 1),
    ("npx bunx uvx", "-p --package --from --with", 0),
    ("watch", "-n --interval", 0),
];
const CONTAINER_FLAGS: &str = "-e -u -w -v -p -f -c -n -H --env --user --workdir --volume --name --file --env-file --network \
                               --container --namespace --context --entrypoint --mount --platform";

/// What `command` runs, each with whether that happens on another machine or in a container.
pub fn inner(command: &Simple) -> Vec<(Inner, bool)> {
    let value_of = |is_flag: fn(&str) -> bool| {
        command.words.iter().skip(1).skip_while(|word| !is_flag(word)).find(|word| !word.starts_with('-')).cloned()
    };
    let is_dash_c =
        |word: &str| word == "--command" || word.starts_with('-') && !word.starts_with("--") && word.contains('c');
    let found = match command.program() {
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "su" => {
            let reads_stdin = command.operands().next().is_none() || command.has_flag("s", "");
            value_of(is_dash_c)
                .or_else(|| reads_stdin.then(|| command.stdin.clone()))
                .map(|script| (Inner::Script(script), false))
        }
        "eval" => Some((Inner::Script(command.arguments().join(" ")), false)),
        "ssh" => {
            let line =
                command.after_flags("-p -i -l -o -F -J -L -R -D -b -c -E").get(1..).unwrap_or_default().join(" ");
            Some((Inner::Script(if line.is_empty() { command.stdin.clone() } else { line }), true))
        }
        "docker" | "podman" | "docker-compose" | "kubectl" => {
            in_container(command).map(|words| (Inner::Words(words), true))
        }
        "find" => return found_by(command).into_iter().map(|words| (Inner::Words(words), false)).collect(),
        "uv" | "poetry" | "pipenv" | "pdm" | "bundle" | "pnpm" | "yarn" | "npm" => {
            let runner = command.subcommand("");
            let runs = runner.program() == "exec"
                || runner.program() == "run" && !matches!(command.program(), "pnpm" | "yarn" | "npm");
            runs.then(|| (Inner::Words(runner.after_flags("--with --python --group --extra").into()), false))
        }
        "command" if command.arguments().first().is_some_and(|flag| flag.eq_ignore_ascii_case("-v")) => None,
        _ => after_prefix(command).map(|inner| (inner, false)),
    };
    found.into_iter().filter(|(inner, _)| !matches!(inner, Inner::Script(script) if script.is_empty())).collect()
}

fn after_prefix(command: &Simple) -> Option<Inner> {
    let (_, valued, skipped) =
        PREFIXES.iter().find(|(names, ..)| names.split(' ').any(|name| name == command.program()))?;
    let rest = command.after_flags(valued).get(*skipped..)?;
    let mut words: Vec<String> =
        rest.iter().skip_while(|word| word.contains('=') && !word.starts_with(['/', '.'])).cloned().collect();
    match (command.program(), &words[..]) {
        (_, []) => return None,
        ("watch", _) => return Some(Inner::Script(words.join(" "))),
        ("flock", [flag, script]) if flag == "-c" => return Some(Inner::Script(script.clone())),
        ("xargs" | "parallel", _) => words.extend(command.stdin.split_whitespace().map(str::to_owned)),
        _ => {}
    }
    Some(Inner::Words(words))
}

fn in_container(command: &Simple) -> Option<Vec<String>> {
    let mut action = command.subcommand(CONTAINER_FLAGS);
    if matches!(action.program(), "compose" | "container") {
        action = action.subcommand(CONTAINER_FLAGS);
    }
    // The container's name now stands where a program would, with perhaps more flags behind it.
    matches!(action.program(), "exec" | "run")
        .then(|| action.subcommand(CONTAINER_FLAGS).after_flags(CONTAINER_FLAGS).into())
}

/// The commands behind `-exec` and `-delete`. A `find` without a filter hands them everything below its start.
fn found_by(command: &Simple) -> Vec<Vec<String>> {
    let arguments = command.arguments();
    let arguments = &arguments[arguments.iter().take_while(|word| matches!(&***word, "-L" | "-H" | "-P")).count()..];
    let mut starts: Vec<String> =
        arguments.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).cloned().collect();
    if starts.is_empty() {
        starts.push(".".into());
    }
    let is_action = |word: &String| matches!(&**word, "-exec" | "-execdir" | "-delete");
    let unfiltering = ["-type", "-mindepth", "-maxdepth", "-depth", "-xdev", "-mount", "-print"];
    let tests = arguments.iter().take_while(|word| !is_action(word));
    let links_only = arguments.windows(2).any(|pair| pair == ["-type", "l"]);
    let takes_all =
        !links_only && tests.filter(|word| word.starts_with('-')).all(|word| unfiltering.contains(&&**word));

    let mut commands = Vec::new();
    for (at, action) in arguments.iter().enumerate().filter(|(_, word)| is_action(word)) {
        let given = arguments[at + 1..].iter().take_while(|word| !matches!(&***word, ";" | "+")).cloned();
        let mut words: Vec<String> = if action == "-delete" { vec!["rm".into()] } else { given.collect() };
        if takes_all && words.first().is_some_and(|program| program == "rm") {
            words.extend(["-r".into()].into_iter().chain(starts.clone()));
        }
        commands.push(words);
    }
    commands
}
