"""A helper that takes words off the command's list changes that list, but only for the code that runs after it."""

import pytest

from tests.bots import bolt_bot, forms, plan_of

TOP = """import { readFileSync, writeFileSync } from 'fs';
function add(words: string[]) { words.shift(); writeFileSync('a', words.join(' ')); }
function addFrom(context: { args: string[] }) { add(context.args); }
const list = () => readFileSync('a');"""
ROUTERS = {
    "early returns": "if (args[0] === 'add') return add(args); if (args[0] === 'list') list();",
    "else": "if (args[0] === 'add') add(args); else if (args[0] === 'list') list();",
    "a switch": "switch (args[0]) { case 'add': add(args); break; case 'list': if (args[0] === 'list') list(); }",
    "a context": "const c = { args }; if (c.args[0] === 'add') return addFrom(c); if (c.args[0] === 'list') list();",
    "a copy": """const rest = args.map((word) => word.toLowerCase()); rest.shift();
    if (args[0] === 'add') add(rest); else if (args[0] === 'list') list();""",
    "a loop that breaks in a case": """switch (args[0]) {
      case 'list': while (list()) { break; } return;
      case 'add': break;
      default: return;
    }
    add(args);""",
}


@pytest.mark.parametrize("router", ROUTERS.values(), ids=ROUTERS)
def test_the_other_subcommands_stay(tmp_path, router):
    found = forms(plan_of(tmp_path, bolt_bot(f"const args = command.text.split(' '); {router}", top=TOP)))
    assert (found["/go add"], found["/go list"]) == ("write_tool", "read_tool")


RUN = """import { readFileSync, writeFileSync } from 'fs';
function run(rest: string[], name: string) {
  if (name === 'list') rest[0] === 'purge' ? writeFileSync('a', '') : readFileSync('a');
}"""
HOLDERS = {
    "an object": "const c = { args, name: args.shift() }; run(c.args, c.name);",
    "an inner object": "const c = { of: { args }, name: args.shift() }; run(c.of.args, c.name);",
    "an array": "const [rest, name] = [args, args.shift()]; run(rest, name);",
    "an earlier array": "const all = [args]; const name = args.shift(); run(all[0], name);",
    "an argument": "run(args, args.shift());",
}


@pytest.mark.parametrize("holder", HOLDERS.values(), ids=HOLDERS)
def test_a_shift_reaches_all_that_holds_the_list(tmp_path, holder):
    found = forms(plan_of(tmp_path, bolt_bot(f"const args = command.text.split(' '); {holder}", top=RUN)))
    assert found["/go list"] == "write_tool"
