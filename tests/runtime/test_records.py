import dataclasses

import pytest

from bgc.records import record


@pytest.fixture(params=[record, dataclasses.dataclass])
def kinds(request):
    @request.param(frozen=True)
    class Base:
        size: int

    @request.param(frozen=True, slots=True)
    class Derived(Base):
        notes: list = dataclasses.field(default_factory=list, compare=False, repr=False)
        name: str = "a"

    return Base, Derived


def test_it_is_made_and_shown_as_a_dataclass_is(kinds):
    _, derived = kinds
    one = derived(size=1)
    assert (one.size, one.notes, one.name) == (1, [], "a")
    assert one.notes is not derived(1).notes
    assert repr(dataclasses.replace(one, name="b")).endswith("Derived(size=1, name='b')")
    assert derived.__match_args__ == ("size", "notes", "name")
    with pytest.raises(TypeError, match="size"):
        derived()
    with pytest.raises(dataclasses.FrozenInstanceError):
        one.size = 2


def test_it_compares_as_a_dataclass_does(kinds):
    base, derived = kinds
    assert len({derived(1), derived(1, [2]), derived(2), derived(1, name="b"), base(1)}) == 4
    assert base(1) != derived(1)
    assert hash(derived(1)) == hash((1, "a"))


def test_without_eq_it_is_itself_alone():
    kind = record(eq=False)(type("Empty", (), {}))
    assert len({kind(), kind()}) == 2
