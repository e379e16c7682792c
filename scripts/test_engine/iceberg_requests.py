"""How a test talks to another writer: a line of JSON for each request, and one for each answer."""

import json
import os
import sys
import traceback
from collections.abc import Callable


def answer_each(run: Callable[[dict], object]) -> None:
    # Whatever a library prints must not pass for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    print("ready", file=answers, flush=True)
    for line in sys.stdin:
        try:
            answer = {"rows": run(json.loads(line))}
        except Exception:  # noqa: BLE001 - the test reports it
            answer = {"error": traceback.format_exc()}
        print(json.dumps(answer), file=answers, flush=True)
