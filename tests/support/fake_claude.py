"""A `claude` that plays a list of turns, in the real one's output format."""

import json
import shlex
from pathlib import Path

TRANSCRIPTS = Path(__file__).parents[1] / "data/transcripts"


def emit(*events):
    return "printf '%s\\n' " + " ".join(shlex.quote(json.dumps(event)) for event in events)


def done(text="Done.", cost=0.25):
    usage = {"input_tokens": 90, "output_tokens": 10}
    ending = {"type": "result", "subtype": "success", "is_error": False, "result": text}
    return emit(ending | {"total_cost_usd": cost, "usage": usage})


def replay(name, exit_code=1):
    return f'cat "{TRANSCRIPTS}/claude-{name}.stdout"; exit {exit_code}'


def limited(seconds):
    """A usage limit that resets that long after the call."""
    reset = f's/"resetsAt":[0-9]*/"resetsAt":\'$(($(date +%s) + {seconds}))\'/g'
    return f"sed '{reset}' \"{TRANSCRIPTS}/claude-usage-limit.stdout\"; exit 1"


def install(project, *turns):
    """Each turn is a shell line; the last repeats. Prompts and arguments are kept by call."""
    cases = [f"{number}) {line}\n;;" for number, line in enumerate(turns[:-1], 1)]
    calls = project.outside / "calls"
    lines = [
        f'echo >> "{calls}"; call=$(($(wc -l < "{calls}")))',
        f'cat > "{project.outside}/prompt-$call"',
        f'printf "%s\\n" "$@" > "{project.outside}/arguments-$call"',
        *("case $call in", *cases, f"*) {turns[-1]}\n;;", "esac"),
    ]
    project.program("claude", "\n".join(lines))
