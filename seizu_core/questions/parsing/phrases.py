"""Group symbols into noun phrases, each a kind or a name with its conditions, and join those."""

from msgspec import Struct

from seizu_core.questions.parsing.mentions import Mention
from seizu_core.questions.reading import Condition, DeclinedError, Selection
from seizu_core.questions.vocabulary import actions_for, are_linked, families, kinds, tests
from seizu_core.util.text import first_few, plural

_WITH_TARGETS = ("can", "usable", "trusts")
_PORTS = range(65536)
_JOINERS = ("and", "OR", ",")
_PUBLIC_VERBS = {"invoke": ["function"], "use": ["key"], "decrypt": ["key"], "read": ["secret"]}
_ON_KEYS = ("older", "idle", "never_used")


class Phrase(Struct):
    kinds: list[str] = []
    """Each is a kind or a family of kinds."""
    mentions: list[Mention] = []
    conditions: list[Condition] = []
    negated: bool = False
    is_possessor: bool = False

    @property
    def members(self) -> list[str]:
        named = [thing.kind for mention in self.mentions for thing in mention.things]
        found = [kind for each in self.kinds for kind in families().get(each, [each])]
        return list(dict.fromkeys(named or found))

    def takes(self, condition: Condition) -> bool:
        return any(_applies(condition, kind) for kind in self.members)


class PhraseReader:
    """This reads from left to right. A condition just before a noun describes that noun."""

    def __init__(self, mentions: list[Mention]) -> None:
        self._mentions = mentions
        self.phrases: list[Phrase] = []
        self.without: list[Mention] = []
        self.without_kinds: list[str] = []
        self._loose: list[Condition] = []
        self._pending: list[Condition] = []
        self._between: list[str] = []
        self._negated = self._excepting = self._has_excepted = False

    def read(self, symbols: list[str]) -> None:
        for symbol in symbols:
            if symbol in ("NOT", "UN"):
                self._negated = not self._negated
                self._between += ["NOT"] if symbol == "NOT" else []
            elif symbol == "EXCEPT":
                self._settle()
                self._excepting, self._has_excepted = True, False
            elif symbol.startswith("C:"):
                self._condition(symbol)
            elif symbol.startswith(("K:", "N:")):
                self._noun(symbol)
            else:
                self._word(symbol)
        self._settle()
        if self._negated:
            raise DeclinedError("It cannot tell what the question's negation applies to.")
        if not self.phrases:
            self.phrases.append(Phrase())
        self.phrases[0].conditions += self._loose

    def _word(self, word: str) -> None:
        if word == "'s" and self.phrases:
            self.phrases[-1].is_possessor = True
        if word not in _JOINERS or word == "," or self.phrases:
            self._settle()
        if word not in _JOINERS and self._has_excepted:
            self._excepting = False
        self._between.append(word)

    def _condition(self, symbol: str) -> None:
        if "OR" in self._between:
            raise DeclinedError("It cannot take “or” between two conditions. Ask about each.")
        condition = _condition_of(symbol, self._mentions)
        if self._has_excepted and not {*self._between[-1:]} & {*_JOINERS}:
            self._excepting = False
        self._has_excepted = self._excepting
        is_negated = self._negated != self._excepting
        self._pending.append(condition.opposite() if is_negated else condition)
        self._negated, self._between = False, [*self._between, symbol]

    def _noun(self, symbol: str) -> None:
        if self._has_excepted and not self.phrases and self._between[-1:] == [","]:
            self._excepting = False  # As in "apart from admins, who can read X?"
        is_name, last = symbol.startswith("N:"), self.phrases[-1] if self.phrases else None
        named = [self._mentions[int(symbol.rpartition(":")[2])]] if is_name else []
        new = Phrase([] if is_name else [symbol[2:]], named, negated=self._negated)
        is_peer = bool(last and new.members and set(new.members) & set(last.members))
        is_listed = bool(self._between) and set(self._between) <= set(_JOINERS)
        if self._excepting or (self._negated and is_peer):
            self._exclude(new)
        elif last and is_listed and is_name == bool(last.mentions) and not self._negated:
            if is_peer and not is_name:
                last.kinds = new.kinds if last.kinds[0] in families() else last.kinds
            else:
                last.kinds += new.kinds
                last.mentions += new.mentions
        elif "OR" in self._between or (not is_peer and self._starts_another_question()):
            raise DeclinedError("It asks two things at once. Ask about each.")
        else:
            self._begin(new)
        self._negated, self._between = False, []

    def _starts_another_question(self) -> bool:
        """Return True at the second noun of "exposed hosts and unencrypted volumes"."""
        return len(self.phrases) == 1 and self._between[:1] == ["and"]

    def _begin(self, new: Phrase) -> None:
        head = self.phrases[0] if self.phrases else None
        if head and not head.mentions and set(new.members) & set(head.members):
            # "Users who", "who are the admin users" and "roles only" speak of the same things.
            is_narrower = set(new.members) < set(head.members) or new.mentions
            if is_narrower:
                head.kinds, head.mentions = new.kinds, new.mentions
            self._settle()
            return
        if head and new.kinds and set(new.members) & set(head.members):
            self._settle()  # As in "is X a public bucket?"
            return
        own = [each for each in self._pending if new.takes(each) and each.test not in _WITH_TARGETS]
        own = [] if head and new.mentions else own
        self._pending = [each for each in self._pending if each not in own]
        self._settle()
        if head and own and "NOT" in self._between and self._between[-len(own) - 1] == "NOT":
            # "Users without old keys" have no such key, and perhaps none at all.
            own[0], new.negated = own[0].opposite(), True
        new.conditions = own
        self.phrases.append(new)

    def _exclude(self, phrase: Phrase) -> None:
        self.without += phrase.mentions
        self._has_excepted = True
        if self._pending:  # "Except admin roles" leaves out those that meet the condition.
            if len(self._pending) > 1 or (
                self.phrases and phrase.members != self.phrases[0].members
            ):
                raise DeclinedError("It cannot take that exception.")
            self._settle()
        else:
            self.without_kinds += phrase.members if phrase.kinds else []

    def _settle(self) -> None:
        """Give each waiting condition to the nearest noun before it that it can describe."""
        for condition in self._pending:
            nouns = [each for each in self.phrases[1:] if each.kinds and each.takes(condition)]
            (nouns[-1].conditions if nouns else self._loose).append(condition)
        self._pending = []


def _condition_of(symbol: str, mentions: list[Mention]) -> Condition:
    test, _, value = symbol[2:].partition("=")
    if test == "port" and any(int(port) not in _PORTS for port in value.split(",")):
        raise DeclinedError(f"There is no port {value}.", is_final=True)
    if test not in _WITH_TARGETS or "@" not in value:
        return Condition(test=test, value=value.upper() if tests()[test].needs_kind else value)
    value, _, target = value.rpartition("@")
    if target.isdigit():
        mention = require_one(mentions[int(target)])
        found = [each for each in mention.things if test != "can" or actions_for(value, each.kind)]
        targets = Selection(
            kinds=sorted({each.kind for each in mention.things}), names=mention.keys
        )
        if not found:
            raise _no_action(value, mention.things[0].kind)
    elif target == "sensitive":
        sensitive = Condition(test="sensitive")
        targets = Selection(kinds=[*families()["data"]], is_broad=True, conditions=[sensitive])
    elif target:
        if target not in kinds() or not actions_for(value, target):
            raise _no_action(value, target)
        targets = Selection(kinds=[target])
    else:
        return Condition(test=test, value=value)
    return Condition(test=test, value=value, targets=targets)


def require_one(mention: Mention) -> Mention:
    if mention.is_ambiguous:
        names = first_few(list(dict.fromkeys(thing.name for thing in mention.things)), 10)
        reason = f"“{mention.text}” fits several things: {names}. Ask again with one of them."
        raise DeclinedError(reason, is_final=True)
    return mention


def _no_action(verb: str, kind: str) -> DeclinedError:
    noun = plural(kinds()[kind].noun) if kind in kinds() else kind
    return DeclinedError(
        f"It knows no IAM action that means “{verb}” for {noun}. Name one, such as s3:GetObject."
    )


def _applies(condition: Condition, kind: str) -> bool:
    if condition.test == "linked" and condition.targets:
        return any(are_linked(kind, other) for other in condition.targets.kinds)
    if condition.test == "usable" and not actions_for(condition.value, kind):
        return False
    if condition.test == "anyone" and kind != "bucket":
        return kind in _PUBLIC_VERBS.get(condition.value, ())
    return tests()[condition.test].method_for(kind) is not None


def selection_of(phrase: Phrase) -> Selection:
    """Work out the kinds that a phrase means. Raises DeclinedError if a condition fits none."""
    conditions = _tidied(phrase)
    is_broad = not phrase.mentions and all(each in families() for each in phrase.kinds)
    members = phrase.members or [*families()["resource"], "outsider"]
    fitting = [kind for kind in members if all(_applies(each, kind) for each in conditions)]
    if is_broad and any(tests()[each.test].needs_kind for each in conditions):
        raise DeclinedError("It needs the kind of thing to look at, such as instances.")
    if is_broad:
        fitting = _meant(fitting or ([] if phrase.kinds else _any_fitting(conditions)), conditions)
    if not fitting or not (is_broad or phrase.mentions or fitting == members):
        kind = next((kind for kind in members if kind not in fitting), members[0])
        odd = next((each for each in conditions if not _applies(each, kind)), conditions[0])
        says = tests()[odd.test].says.format(value=odd.value, targets="that")
        raise DeclinedError(f"It cannot tell whether {plural(kinds()[kind].noun)} are {says}.")
    if fitting == ["access_key"] and not phrase.mentions:
        tested = {each.test for each in conditions}
        if tested.intersection(_ON_KEYS) and "active" not in tested:
            conditions = [Condition(test="active"), *conditions]
    names = [
        key
        for mention in phrase.mentions
        for key, thing in zip(mention.keys, mention.things, strict=True)
        if thing.kind in fitting
    ]
    return Selection(kinds=fitting, is_broad=is_broad, names=names, conditions=conditions)


def _tidied(phrase: Phrase) -> list[Condition]:
    """Drop a condition that another implies, and refuse two that contradict each other."""
    conditions = [
        each for n, each in enumerate(phrase.conditions) if each not in phrase.conditions[:n]
    ]
    if any(
        each.test in ("port", "every_port", "anyone") and not each.negated for each in conditions
    ):
        conditions = [each for each in conditions if each != Condition(test="public")]
    stated = [(each.test, each.value, each.targets) for each in conditions]
    places = [
        each.test
        for each in conditions
        if each.test in ("region", "account", "owner") and not each.negated
    ]
    if any(stated.count(each) > 1 for each in stated) or len(places) != len(set(places)):
        raise DeclinedError("It asks two things at once. Ask about each.")
    return conditions


def _any_fitting(conditions: list[Condition]) -> list[str]:
    return [kind for kind in kinds() if all(_applies(each, kind) for each in conditions)]


def _meant(fitting: list[str], conditions: list[Condition]) -> list[str]:
    """Leave out the kinds that meet a condition only through others, and needless outsiders."""
    methods = {
        kind: [tests()[c.test].method_for(kind) or {} for c in conditions] for kind in fitting
    }
    direct = [
        kind
        for kind in fitting
        if not any(
            "through" in how or how.get("judge") == "escalates_by_role" for how in methods[kind]
        )
    ]
    if not any(each.test in ("can", "assumes_admin") and not each.negated for each in conditions):
        direct = [kind for kind in direct if kind != "outsider"]
    return direct or fitting
