"""Plain controllers that take Slack's form payload."""

# A case is one line of TypeScript, however long.
# ruff: noqa: E501

import pytest

from tests.bots import commands, forms, plan_of

TOP = """
import { readFile, rm, writeFile } from 'fs/promises';
interface Payload { command: string; text: string; user_id: string; response_url: string; }
@Injectable() export class Notes {
  list() { return readFile('a'); }
  add(text: string) { return writeFile('a', text); }
  clear() { return rm('a'); }
}
"""
BOTH = {"/list": "read_tool", "/add": "write_tool"}
ANCHOR = "@Post('commands/list') list(@Body() body: Payload) { return this.notes.list(); }"


def controller(methods, path="'slack'"):
    return f"{TOP} @Controller({path}) export class Hooks {{ constructor(private notes: Notes) {{}} {methods} }}"


def route(body, parameters="@Body() body: Payload", path="commands"):
    return controller(f"@Post('{path}') async handle({parameters}) {{ {body} }}")


def test_a_route_for_each_command(tmp_path):
    plan = plan_of(tmp_path, controller(ANCHOR + "@Post('add') add(@Body() b: Payload) { this.notes.add(b.text); }"))
    assert forms(plan) == BOTH
    assert [each.id for each in plan.questions if each.kind == "command_name"]


@pytest.mark.parametrize(
    "body",
    [
        "switch (body.command) { case '/list': return this.notes.list(); case '/add': return this.notes.add(body.text); }",
        "if (body.command === '/list') return this.notes.list(); else if ('/add' == body.command) this.notes.add('a');",
        "const n = body.command.replace('/', ''); if (n === 'list') this.notes.list(); if (n === 'add') this.notes.add(n);",
        "const n = body.command.slice(1).toLowerCase(); if (n === 'list') this.notes.list(); if (n === 'add') this.notes.add(n);",
        "const { command, text } = body; return { '/list': () => this.notes.list(), '/add': () => this.notes.add(text) }[command]?.();",
        "if (body.command === '/list') return this.notes.list(); if (body.command !== '/add') return; this.notes.add('a');",
        "if (body.command.startsWith('/list')) return this.notes.list(); if (['/add'].includes(body.command)) this.notes.add('a');",
    ],
)
def test_a_branch_on_the_command(tmp_path, body):
    assert forms(plan_of(tmp_path, route(body))) == BOTH


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        ("@Req() req", "req.body.command"),
        ("@Body('command') command: string, @Body('text') text: string", "command"),
        ("@Body() { command, text }: any", "command"),
        ("@Body(new ValidationPipe()) body: any", "body['command']"),
    ],
)
def test_a_way_to_the_payload(tmp_path, parameters, name):
    body = f"if ({name} === '/list') return this.notes.list(); if ({name} === '/add') return this.notes.add('a');"
    top = "import { ValidationPipe } from '@nestjs/common';"
    assert forms(plan_of(tmp_path, top + route(body, parameters))) == BOTH


def test_a_route_that_parses_the_form_itself_is_one_command(tmp_path):
    body = """const form = new URLSearchParams(req.rawBody.toString());
    return form.get('command') === '/list' ? this.notes.list() : this.notes.add(form.get('text'));"""
    assert list(forms(plan_of(tmp_path, route(body, "@Req() req"))).values()) == ["write_tool"]


def test_a_branch_on_a_parameter_of_the_route(tmp_path):
    body = "switch (name) { case 'list': return this.notes.list(); case 'add': return this.notes.add(body.text); }"
    plan = plan_of(tmp_path, route(body, "@Param('name') name: string, @Body() body: Payload", "commands/:name"))
    assert forms(plan) == BOTH


def test_a_branch_on_the_text_with_a_default_that_is_the_main_action(tmp_path):
    body = """const [word] = body.text.trim().split(/\\s+/);
    switch (word) { case 'list': return this.notes.list(); case 'clear': return this.notes.clear(); default: return this.notes.add(body.text); }"""
    plan = plan_of(tmp_path, route(body, path="note"))
    assert forms(plan) == {"/note": "write_tool", "/note list": "read_tool", "/note clear": "write_tool"}


def test_a_branch_on_stored_data_is_not_split(tmp_path):
    body = "if ((await this.notes.list()) === 'full') return this.notes.clear(); return this.notes.add(body.text);"
    assert forms(plan_of(tmp_path, route(body, path="note"))) == {"/note": "write_tool"}


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (
            "manifest.yml",
            "features:\n  slash_commands:\n  - command: /memo\n    url: https://example.com/api/slack/note",
        ),
        (
            "slack/app.json",
            '\ufeff{"features": {"slash_commands": [{"command": "/memo", "url": "https://example.com/api/slack/note/"}]}}',
        ),
    ],
)
def test_the_manifest_names_a_route(tmp_path, file, text):
    others = {file: text, "src/main.ts": "async function start(app) { app.setGlobalPrefix('api'); }"}
    plan = plan_of(tmp_path, route("return this.notes.add(body.text);", path="note"), others)
    assert commands(plan)["/memo"].replay.route == "/api/slack/note"
    assert plan.questions == [each for each in plan.questions if each.kind != "command_name"]


def test_a_body_whose_type_is_named_for_commands(tmp_path):
    source = "class SlackCommandDto { user_id: string; }" + route(
        "return this.notes.add(body.user_id);", "@Body() body: SlackCommandDto", "join"
    )
    assert forms(plan_of(tmp_path, source)) == {"/join": "write_tool"}


def test_a_broken_manifest_is_reported(tmp_path):
    plan = plan_of(tmp_path, controller(ANCHOR), {"manifest.yml": "slash_commands: ["})
    assert [each.code for each in plan.diagnostics] == ["unread-manifest"]
    assert list(forms(plan)) == ["/list"]


@pytest.mark.parametrize(
    "method",
    [
        "@Post('events') on(@Body() body: any) { if (body.challenge) return body.challenge; this.notes.add(body.event.text); }",
        "@Post('interactions') on(@Body('payload') raw: string) { this.notes.add(JSON.parse(raw).user.id); }",
        "@Post('interactions') on(@Body() body: any) { this.notes.add(JSON.parse(body.payload).response_url); }",
        "@Get('oauth') on(@Req() req) { this.notes.add(req.query.code); }",
        "@Post('notify') on(@Body() body: { channel: string; text: string }) { this.notes.add(body.text); }",
        "@Post('install') on(@Body() body: { code: string }) { this.notes.add(body.code); }",
    ],
)
def test_another_route_is_no_command(tmp_path, method):
    assert list(forms(plan_of(tmp_path, controller(ANCHOR + method)))) == ["/list"]


def test_a_rest_controller_beside_the_bot_is_no_command(tmp_path):
    api = """@Controller('comments') export class Comments {
      @Post() add(@Body() body: { text: string; user_id: string }) { return body.text + body.user_id; }
    }"""
    assert list(forms(plan_of(tmp_path, controller(ANCHOR) + api))) == ["/list"]


@pytest.mark.parametrize(
    ("parameter", "payload"),
    [
        ("@Body() body", "JSON.parse(body.payload)"),
        ("@Body('payload') raw", "JSON.parse(raw)"),
        ("@Req() req", "JSON.parse(req.body.payload)"),
    ],
)
def test_a_modal_is_followed_to_its_branch_of_the_interaction_route(tmp_path, parameter, payload):
    methods = f"""
    private web = new WebClient();
    @Post('add') open(@Body() body: Payload) {{ this.web.views.open({{ view: {{ type: 'modal', callback_id: 'add' }} }}); }}
    @Post('interactions') on({parameter}) {{
      const payload = {payload};
      if (payload.type !== 'view_submission') return;
      if (payload.view.callback_id === 'add') this.notes.add('a');
      if (payload.view.callback_id === 'clear') this.notes.clear();
    }}"""
    plan = plan_of(tmp_path, "import { WebClient } from '@slack/web-api';" + controller(ANCHOR + methods))
    assert forms(plan) == BOTH
    assert not commands(plan)["/add"].annotations.destructiveHint


def test_a_route_that_parses_its_body_as_json_is_another_services(tmp_path):
    other = """@Controller('jobs') export class Jobs {
      constructor(private notes: Notes) {}
      @Post('commands') run(@Body() raw) { const job = JSON.parse(raw); if (job.command === 'wipe') this.notes.clear(); }
    }"""
    assert list(forms(plan_of(tmp_path, controller(ANCHOR) + other))) == ["/list"]


@pytest.mark.parametrize("operator", ["||", "??"])
def test_an_empty_default_for_the_text_adds_no_proposal(tmp_path, operator):
    body = f"""if (body.command !== '/notes') return;
        const verb = (body.text {operator} '').trim().split(/\\s+/)[0]?.toLowerCase() || 'help';
        switch (verb) {{ case 'list': return this.notes.list(); case 'add': return this.notes.add(body.text); }}"""
    assert forms(plan_of(tmp_path, route(body))) == {"/notes list": "read_tool", "/notes add": "write_tool"}
