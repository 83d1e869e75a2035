"""Everyday commands on Slack, Discord and Telegram: those that change something, and their harmless look-alikes."""

import pytest

from tests.bots import READ_ONLY
from tests.effects.everyday import proposal_of, read

SETS = ("everyday", "outside", "later", "ordinary", "aliases", "state", "packages", "branches", "services")
CHANGING = {f"{each}: {name}": case for each in SETS for name, case in read(f"{each}_changes.txt").items()}
HARMLESS = {f"{each}: {name}": case for each in SETS for name, case in read(f"{each}_harmless.txt").items()}


@pytest.mark.parametrize("name", CHANGING)
def test_a_change_is_not_read_only(tmp_path, name):
    assert proposal_of(tmp_path, CHANGING[name]).form not in READ_ONLY


@pytest.mark.parametrize("name", HARMLESS)
def test_a_look_alike_is_read_only(tmp_path, name):
    proposal = proposal_of(tmp_path, HARMLESS[name])
    assert proposal.form in READ_ONLY, [(each.kind, each.target, each.call) for each in proposal.effects]
