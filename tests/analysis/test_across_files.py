"""Changes to state whose helper, class or reader lies in another file."""

import pytest

from tests.bots import READ_ONLY, bolt_bot, forms, plan_of

BARREL = {"src/helpers.ts": "export { default as merge } from 'lodash/merge'; export { default as _ } from 'lodash';"}
FLAGS = "export class Flags { paused = false; } export const flags = new Flags();"


def is_read_only(root, body, top, others):
    return forms(plan_of(root, bolt_bot(body, top=top), others))["/go"] in READ_ONLY


def test_a_helper_from_a_barrel_changes_state(tmp_path):
    top = "import { merge } from './helpers'; const state = { on: false };"
    assert not is_read_only(tmp_path, "merge(state, JSON.parse(command.text)); await respond(state.on);", top, BARREL)


@pytest.mark.parametrize("helper", ["merge", "_.assign"])
def test_a_helper_from_a_barrel_fills_an_instance(tmp_path, helper):
    top = f"""
        import {{ unlinkSync }} from 'fs'; import {{ merge, _ }} from './helpers';
        class Options {{ dry = true; constructor(given: object) {{ {helper}(this, given); }} }}
    """
    assert not is_read_only(tmp_path, "if (!new Options(JSON.parse(command.text)).dry) unlinkSync('a');", top, BARREL)


@pytest.mark.parametrize(("shown", "is_unread"), [("JSON.stringify(all)", False), ("all.toString", True)])
def test_another_file_may_show_an_object_whole(tmp_path, shown, is_unread):
    others = {
        "src/flags.ts": FLAGS,
        "src/report.ts": f"import {{ flags as all }} from './flags'; export const report = () => {shown};",
    }
    assert is_read_only(tmp_path, "flags.paused = true;", "import { flags } from './flags';", others) == is_unread


@pytest.mark.parametrize(
    ("body", "is_harmless"),
    [
        ("lists[command.text as 'yes' | 'no'].push(command.user_id);", False),
        ("const { yes } = lists; yes.push(command.text);", False),
        ("((box: { yes: string[] }) => box.yes.push(command.text))(lists);", False),
        ("const { yes } = await import('./lists'); yes.push(command.text);", False),
        ("const { yes } = lists; await respond([...yes].reverse().join());", True),
    ],
)
def test_a_variable_is_reached_through_its_module(tmp_path, body, is_harmless):
    others = {"src/lists.ts": "export const yes: string[] = []; export const no: string[] = [];"}
    top = "import * as lists from './lists'; export const shown = () => lists.yes.join();"
    assert is_read_only(tmp_path, body, top, others) == is_harmless
