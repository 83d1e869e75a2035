"""Where Node itself calls `del()`, the scan must not rule that out. A line is `body ¦ top-level code`."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.analysis.programs import HELPERS, program
from tests.bots import READ_ONLY, go

LINES = Path(__file__).with_name("reached.txt").read_text(encoding="utf-8").splitlines()
PROGRAMS = [line.partition("¦")[::2] for line in LINES]
RUN = """
(async () => {
  for (const [body, top] of JSON.parse(require('fs').readFileSync(0, 'utf8'))) {
    let isCalled = false;
    const program = new Function('del', 'text', `${top}; return (async () => { ${body} })()`);
    await program(() => { isCalled = true; }, 'x y').catch(() => {});
    await new Promise(setImmediate);
    if (!isCalled) console.log(body);
  }
})();
"""


def test_node_reaches_the_change_in_every_program():
    assert subprocess.check_output(["node", "-e", RUN], input=json.dumps(PROGRAMS), encoding="utf-8") == ""


@pytest.mark.parametrize(("body", "top"), PROGRAMS, ids=LINES)
def test_the_scan_reaches_it_too(tmp_path, body, top):
    top = f"import {{ unlinkSync }} from 'fs'; function del() {{ unlinkSync('a'); }} {top}"
    assert go(tmp_path, f"const text = command.text.repeat(1); {body}", top=top).form not in READ_ONLY


MARKS = """
const { helpers, bodies } = JSON.parse(require('fs').readFileSync(0, 'utf8'));
const reached = (body) => {
  const program = new Function('mark', 'text', helpers + body), marks = new Set();
  for (const text of ['', 'x', 'y', 'x y', ' y x']) try { program((mark) => { marks.add(mark); }, text); } catch {}
  return [...marks];
};
console.log(JSON.stringify(bodies.map(reached)));
"""


def test_no_mark_that_node_reaches_in_a_random_program_is_ruled_out(tmp_path):
    bodies = [program(seed) for seed in range(400)]
    given = json.dumps({"helpers": HELPERS, "bodies": bodies})
    reached = json.loads(subprocess.check_output(["node", "-e", MARKS], input=given, encoding="utf-8"))
    top = f"import {{ PrismaClient }} from '@prisma/client'; const db = new PrismaClient(); {HELPERS}"
    ruled_out = 0
    for body, marks in zip(bodies, reached, strict=True):
        deleting = re.sub(r"mark\((\d+)\)", r"db.m\1.deleteMany()", body)
        effects = go(tmp_path, f"const text = command.text.repeat(1); {deleting}", top=top).effects
        found = {int(mark) for each in effects for mark in re.findall(r"\.m(\d+)\.", each.call)}
        assert found.issuperset(marks), body
        ruled_out += body.count("mark(") - len(found)
    assert ruled_out > 100
