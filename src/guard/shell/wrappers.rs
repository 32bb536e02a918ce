//! Programs that run another command: `sudo`, `xargs`, `bash -c`, `ssh` and their like.

use super::{Budget, Simple, find};

pub enum Inner {
    Words(Vec<String>),
    Script(String),
}

/// Each program, its flags that take a value, and how many operands come before the command.
const PREFIXES: [(&str, &str, usize); 13] = [
    (
        "sudo doas",
        "-u -g -h -p -C -D -R -T -U --user --group --chdir",
        0,
    ),
    ("env", "-u -C --unset --chdir", 0),
    (
        "xargs parallel",
        "-I -n -P -L -d -E -s -a -j --max-args --max-procs --delimiter --arg-file",
        0,
    ),
    ("timeout", "-s -k --signal --kill-after", 1),
    ("nice ionice", "-n -c -p --adjustment", 0),
    ("time", "-f -o --format --output", 0),
    ("stdbuf", "-i -o -e", 0),
    ("exec", "-a", 0),
    (
        "nohup setsid command builtin busybox caffeinate unbuffer",
        "",
        0,
    ),
    ("flock", "-w -E --timeout", 1),
    ("chroot taskset", "", 1),
    ("npx bunx uvx", "-p --package --from --with", 0),
    ("watch", "-n --interval", 0),
];
const CONTAINER_FLAGS: &str = "-e -u -w -v -p -f -c -n -H --env --user --workdir --volume --name --file --env-file --network \
                               --container --namespace --context --entrypoint --mount --platform";

/// What `command` runs, each with whether that happens elsewhere: on another machine, in a container or another folder.
pub fn inner(command: &Simple, budget: &Budget) -> Vec<(Inner, bool)> {
    let here = |script: &str| (Inner::Script(script.into()), false);
    let found = match command.program() {
        "sh" | "bash" | "zsh" | "dash" | "ksh" => script_of_shell(command).map(here),
        "su" => Some(here(
            command.value("-c -lc --command").unwrap_or(&command.stdin),
        )),
        "eval" => Some(here(&command.arguments().join(" "))),
        "trap" => command.operands().next().map(here),
        "env" if command.arguments().first().is_some_and(|flag| flag == "-S") => {
            Some(here(&command.words[2..].join(" ")))
        }
        "git" => command.git().and_then(|git| match git.program() {
            "rebase" => git.value("-x --exec").map(here),
            "submodule" => Some(git.subcommand(""))
                .filter(|action| action.program() == "foreach")
                .map(|action| (Inner::Script(action.after_flags("").join(" ")), true)),
            _ => None,
        }),
        "ssh" => {
            let line = command
                .after_flags("-p -i -l -o -F -J -L -R -D -b -c -E")
                .get(1..)
                .unwrap_or_default()
                .join(" ");
            Some((
                Inner::Script(if line.is_empty() {
                    command.stdin.clone()
                } else {
                    line
                }),
                true,
            ))
        }
        "docker" | "podman" | "docker-compose" | "kubectl" => {
            in_container(command).map(|words| (Inner::Words(words), true))
        }
        "find" => {
            return find::actions(command)
                .into_iter()
                .map(|words| (Inner::Words(words), false))
                .collect();
        }
        "uv" | "poetry" | "pipenv" | "pdm" | "bundle" | "pnpm" | "yarn" | "npm" => {
            let runner = command.subcommand("");
            let runs = runner.program() == "exec"
                || runner.program() == "run"
                    && !matches!(command.program(), "pnpm" | "yarn" | "npm");
            runs.then(|| {
                (
                    Inner::Words(runner.after_flags("--with --python --group --extra").into()),
                    false,
                )
            })
        }
        "command"
            if command
                .arguments()
                .first()
                .is_some_and(|flag| flag.eq_ignore_ascii_case("-v")) =>
        {
            None
        }
        _ => after_prefix(command, budget),
    };
    found
        .into_iter()
        .filter(|(inner, _)| !matches!(inner, Inner::Script(script) if script.is_empty()))
        .collect()
}

/// The text behind `-c`, or else what the shell reads from its input.
fn script_of_shell(shell: &Simple) -> Option<&str> {
    let is_cluster = |word: &str| word.starts_with(['-', '+']) && !word.starts_with("--");
    // Whatever follows the first operand belongs to the script, and `-o` takes a name.
    let is_option = |pair: &&[String]| {
        pair[1].starts_with(['-', '+']) || is_cluster(&pair[0]) && pair[0].ends_with(['o', 'O'])
    };
    let (options, operands) = shell
        .arguments()
        .split_at(shell.words.windows(2).take_while(is_option).count());
    let has = |letter| {
        options
            .iter()
            .any(|word| is_cluster(word) && word.contains(letter))
    };
    match operands.first() {
        _ if has('n') => None,
        Some(script) if has('c') => Some(script),
        Some(_) if !has('s') => None,
        _ => Some(&shell.stdin),
    }
}

fn after_prefix(command: &Simple, budget: &Budget) -> Option<(Inner, bool)> {
    let (_, valued, skipped) = PREFIXES
        .iter()
        .find(|(names, ..)| names.split(' ').any(|name| name == command.program()))?;
    let rest = command.after_flags(valued);
    let own = Simple {
        words: command.words[..command.words.len() - rest.len()].into(),
        ..Simple::default()
    };
    let is_assignment = |word: &&String| word.contains('=') && !word.starts_with(['/', '.']);
    let mut words: Vec<String> = rest
        .get(*skipped..)?
        .iter()
        .skip_while(is_assignment)
        .cloned()
        .collect();
    let inner = match (command.program(), &words[..]) {
        (_, []) => return None,
        ("watch", _) => Inner::Script(words.join(" ")),
        ("flock", [flag, script]) if flag == "-c" => Inner::Script(script.clone()),
        ("xargs" | "parallel", _) => {
            let attached = || own.words.iter().find_map(|word| word.strip_prefix("-I"));
            let (mark, input) = (
                own.value("-I").or_else(attached),
                command.stdin.split_whitespace(),
            );
            match mark.filter(|mark| !mark.is_empty()) {
                None => words.extend(input.map(str::to_owned)),
                Some(_) if command.stdin.is_empty() => {}
                Some(mark) => {
                    let fill = |word: &String| {
                        let marks = word.matches(mark).count();
                        let has_room = marks > 0
                            && budget.spend(marks * (word.len() + 32) * command.stdin.len());
                        if has_room {
                            input.clone().map(|item| word.replace(mark, item)).collect()
                        } else {
                            vec![word.clone()]
                        }
                    };
                    words = words.iter().flat_map(fill).collect();
                }
            }
            Inner::Words(find::as_recursive(words))
        }
        _ => Inner::Words(words),
    };
    Some((
        inner,
        own.has_flag("", "chdir") || own.program() == "env" && own.has("-C"),
    ))
}

fn in_container(command: &Simple) -> Option<Vec<String>> {
    let mut action = command.subcommand(CONTAINER_FLAGS);
    if matches!(action.program(), "compose" | "container") {
        action = action.subcommand(CONTAINER_FLAGS);
    }
    // The container's name now stands where a program would, with perhaps more flags behind it.
    matches!(action.program(), "exec" | "run").then(|| {
        action
            .subcommand(CONTAINER_FLAGS)
            .after_flags(CONTAINER_FLAGS)
            .into()
    })
}
