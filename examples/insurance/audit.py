"""From the fifty failure logs to a report: triage, drill and certify, as three commands.

python examples/insurance/audit.py [FOLDER] [--unguarded] [OPTIONS OF THE DRILL]

Run it from the repository's root. It exits with the status of `tieout certify`.
"""

import shlex
import subprocess
import sys
from pathlib import Path

EXAMPLE = "examples/insurance"


def tieout(*words: str, into: Path | None = None) -> int:
    print("$", shlex.join(["tieout", *words]), *([">", into] if into else []), flush=True)
    command = [sys.executable, "-m", "tieout", *words]
    if into is None:
        return subprocess.run(command, check=False).returncode
    with into.open("wb") as results:
        if status := subprocess.run(command, stdout=results, check=False).returncode:
            sys.exit(status)
    return 0


def main(arguments: list[str]) -> int:
    if not Path(EXAMPLE).is_dir() or {"-h", "--help"} & {*arguments}:
        sys.exit(__doc__)
    named = bool(arguments) and not arguments[0].startswith("-")
    folder = Path(arguments.pop(0) if named else "readiness")
    subject = [word for word in arguments if word == "--unguarded"]
    options = [word for word in arguments if word not in subject]
    folder.mkdir(parents=True, exist_ok=True)
    causes, drill, ledger = folder / "triage.json", folder / "drill.json", str(folder / "ledger.db")

    logs = [f"{EXAMPLE}/failure-logs.jsonl", "--knowledge-base", f"{EXAMPLE}/knowledge-base.jsonl"]
    tieout("triage", *logs, "--format", "json", into=causes)

    agent = ["examples.insurance.agent:answer", f"{EXAMPLE}/suite.toml", *options]
    tieout(
        "drill", *agent, "--ledger", ledger, "--fail-on", "never", "--format", "json", into=drill
    )

    evidence = [str(causes), str(drill), "--ledger", ledger, *subject]
    return tieout(
        "certify", *evidence, "--policy", f"{EXAMPLE}/tieout.toml", "--output", str(folder)
    )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
