"""This module judges how much each part of a schema matters to one question."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import combinations

from seizu_core.graph.schema.concepts import Concept, concepts_in, question_words
from seizu_core.graph.schema.matching import Matcher, Matches
from seizu_core.graph.schema.ontology import ontology
from seizu_core.graph.schema.providers import providers_in
from seizu_core.graph.schema.structure import SchemaMap
from seizu_core.util.heavy_work import threaded

CENTRAL = 0.5
"""A label of this relevance or more is one that the question is about."""
_BY_PROPERTY = 0.5
_BY_RELATIONSHIP = 0.45
_FROM_A_NEIGHBOUR = 0.4
_OF_THE_NAMED_PROVIDER = 2.5
_OF_NO_PROVIDER = 1.6
_ON_A_PATH = 0.75
_NEXT_DOOR = 0.3
_WORTH_SPREADING = 0.15
_MEANT_TOGETHER = 0.6
_BY_ITS_NAME = 0.95
_NAMED = 0.6
_SAME_PRODUCT = 0.25
_FEW_LABELS = 10
# The higher these are, the less is left for a label that explains less than the best one.
_RIVAL_POWER = 0.8
_SHARE_POWER = 0.5
_MOST_JOINED = 8
_LONGEST_PATH = 4
_REFERRING_BACK = frozenset("it this that these those they them their ones".split())


class Relevance:
    """Each concept of the question goes to the labels that also best explain the others."""

    def __init__(self, graph: SchemaMap, question: str, earlier: Iterable[str] = ()) -> None:
        """`earlier` has the labels that the conversation was last about."""
        self.graph = graph
        words = question_words(question)
        self.providers = providers_in(words, _known_providers())
        """This has the providers that the question names, with the words that do."""
        self.concepts = concepts_in(question)
        matcher = Matcher(graph, self.concepts)
        self.matches = [matcher.matches(concept) for concept in self.concepts]
        self.evidence = [self._evidence(found) for found in self.matches]
        """For each concept, this says how well each label would stand for it."""
        self.properties: defaultdict[tuple[str, str], float] = defaultdict(float)
        self.types: defaultdict[str, float] = defaultdict(float)
        for found in self.matches:
            for holder, strength in found.properties.items():
                self.properties[holder] += strength
            for type_, strength in found.types.items():
                self.types[type_] += strength
        self.values = {holder for found in self.matches for holder in found.values}
        self._earlier = {graph.stands_for[n] for n in earlier if n in graph.stands_for}
        self._refers_back = bool(self._earlier) and not _REFERRING_BACK.isdisjoint(words)
        self.labels = self._ranked()
        """This has the relevance of each label that the question points to, from 0 to 1."""
        said = set(words)
        self.labels |= {to: 1 for name, to in graph.stands_for.items() if _is_said(name, said)}

    def with_context(self, likely: Mapping[str, float]) -> dict[str, float]:
        """Return the labels with the `likely` ones, those that join them, and their neighbours."""
        graph, found = self.graph, defaultdict(float, self.labels)
        for name, weight in (dict.fromkeys(self._earlier, CENTRAL) | dict(likely)).items():
            if label := graph.stands_for.get(name):
                found[label] = max(found[label], weight)
        joinable = [label for label in found if graph.neighbours[label] or label in graph.hubs]
        central = sorted(joinable, key=lambda label: (-found[label], label))[:_MOST_JOINED]
        for one, other in combinations([n for n in central if found[n] >= CENTRAL * 0.7], 2):
            weight = _ON_A_PATH * min(found[one], found[other])
            for label, share in self._between(one, other).items():
                found[label] = max(found[label], weight * share)
        for label in self._same_product(central[:1]):
            found[label] = max(found[label], _SAME_PRODUCT * found[central[0]])
        for _ in range(2):
            self._spread(found)
        for family, members in graph.members.items():
            second = sorted((found.get(member, 0) for member in members), reverse=True)[1:2]
            found[family] = max([found[family], *(0.8 * weight for weight in second)])
        return found

    def _same_product(self, labels: list[str]) -> list[str]:
        """Return the other labels of the same provider, if it has few."""
        graph = self.graph
        providers = {graph.provider(label) for label in labels} - {""}
        others = [label for label in graph.labels if graph.provider(label) in providers]
        return others if len(others) <= _FEW_LABELS else []

    def _spread(self, weights: defaultdict[str, float]) -> None:
        """Pass relevance on to each label's neighbours, the more by a type that is asked about."""
        for label, weight in [pair for pair in weights.items() if pair[1] >= _WORTH_SPREADING]:
            for link in self.graph.links_of[label]:
                if (far := link.far_from(label)) in self.graph.neighbours[label]:
                    share = _NEXT_DOOR + 0.3 * min(1, self.types.get(link.type, 0))
                    weights[far] = max(weights[far], weight * share)

    def absent_kinds(self) -> list[str]:
        """Return the kinds of things, such as `ComputePod`, that are asked about and not there."""
        kinds = []
        for concept, found in zip(self.concepts, self.matches, strict=True):
            meant = [name for name, weight in concept.labels.items() if weight == 1]
            if meant and max(found.labels.values(), default=0) < _NAMED:
                kinds += [name for name in meant[:1] if name in ontology().kinds]
        return kinds

    def unmatched(self) -> list[Concept]:
        """Return the concepts that no label, property, value or relationship type stands for."""
        pairs = zip(self.concepts, self.evidence, strict=True)
        return [concept for concept, evidence in pairs if not evidence]

    def _evidence(self, found: Matches) -> dict[str, float]:
        evidence = defaultdict(float, found.labels)
        for (label, _), strength in found.properties.items():
            evidence[label] = max(evidence[label], strength * _BY_PROPERTY)
        for link in self.graph.links if found.types else ():
            if strength := found.types.get(link.type, 0):
                for label in filter(None, (link.start, link.end)):
                    evidence[label] = max(evidence[label], strength * _BY_RELATIONSHIP)
        return dict(evidence)

    def _ranked(self) -> dict[str, float]:
        explained = self._explained()
        ranked: defaultdict[str, float] = defaultdict(float)
        for evidence in filter(None, self.evidence):
            claims = {label: fit * explained[label] for label, fit in evidence.items()}
            best = max(claims, key=claims.__getitem__)
            worth = min(1, max(evidence.values()) / 0.85)
            for label, claim in claims.items():
                ranked[label] = max(ranked[label], worth * (claim / claims[best]) ** _RIVAL_POWER)
        most = max(explained.values(), default=1)
        for label in ranked:
            ranked[label] *= (explained[label] / most) ** _SHARE_POWER
        # Weak matches are all there is to go by, unless the subject is absent or came up earlier.
        is_named = any(fit >= _NAMED for each in self.matches for fit in each.labels.values())
        is_elsewhere = not is_named and (self.absent_kinds() or self._refers_back)
        top = 2 if is_elsewhere else max(ranked.values(), default=1)
        scaled = {label: weight / top for label, weight in ranked.items()}
        self._raise_the_meant(scaled)
        return scaled

    def _raise_the_meant(self, scaled: dict[str, float]) -> None:
        """Keep a label that a word plainly means, even if another explains more of the question."""
        for found in self.matches:
            for label in [label for label, fit in found.labels.items() if fit >= _BY_ITS_NAME][:2]:
                scaled[label] = max(scaled.get(label, 0), _MEANT_TOGETHER * 0.7)
        # The labels of one meaning go together, as an inbound rule does with its range.
        for concept in self.concepts:
            for name, weight in concept.labels.items():
                label = self.graph.stands_for.get(name, "")
                provider = self.graph.provider(label) if name not in ontology().kinds else ""
                if provider and (provider in self.providers or not self.providers):
                    scaled[label] = max(scaled.get(label, 0), weight * _MEANT_TOGETHER)

    def _explained(self) -> dict[str, float]:
        """Return how much of the question each label explains, with its neighbours' help."""
        graph, totals = self.graph, defaultdict[str, float](float)
        for evidence in filter(None, self.evidence):
            rarity = math.log(1 + len(graph.labels) / (1 + sum(evidence.values())))
            reach = dict(evidence)
            for label, fit in evidence.items():
                if fit > _BY_RELATIONSHIP and label not in graph.hubs:
                    for near in graph.neighbours[label]:
                        reach[near] = max(reach.get(near, 0), fit * _FROM_A_NEIGHBOUR)
            for label, fit in reach.items():
                totals[label] += rarity * fit
        return {label: total * self._prior(label) for label, total in totals.items()}

    def _prior(self, label: str) -> float:
        graph, provider = self.graph, self.graph.provider(label)
        prior = 1.5 if label in self._earlier else 1
        if provider in self.providers:
            prior *= _OF_THE_NAMED_PROVIDER
        elif self.providers and not provider:
            prior *= _OF_NO_PROVIDER
        if label in graph.members and not self.providers:
            prior *= 1.2
        return prior

    def _between(self, start: str, goal: str) -> dict[str, float]:
        """Return the labels on the shortest paths, each with less the more paths there are."""
        graph = self.graph
        if goal in graph.hubs:
            start, goal = goal, start
        layers = [{start}]
        seen = {start}
        while goal not in layers[-1] and len(layers) <= _LONGEST_PATH:
            through = [label for label in layers[-1] if label == start or label not in graph.hubs]
            reached = {link.far_from(n) for n in through for link in graph.links_of[n]} - {""}
            layers.append(reached - seen)
            seen |= reached
        found: dict[str, float] = {}
        wanted = {goal} & layers[-1]
        for layer in reversed(layers[1:-1]):
            wanted = {near for label in wanted for near in graph.neighbours[label]} & layer
            wanted -= graph.hubs
            share = 1.1 - 0.1 * (len(layers) - 2)
            found |= dict.fromkeys(wanted, share / (len(wanted) or 1) ** 0.3)
        return found


@lru_cache(maxsize=4)
@threaded
def relevance_of(graph: SchemaMap, question: str, earlier: tuple[str, ...]) -> Relevance:
    """Return the relevance, which a turn needs for its briefing and again for each result."""
    return Relevance(graph, question, earlier)


def _is_said(label: str, words: set[str]) -> bool:
    """Return True if the question has the label itself, and that is no plain word."""
    return label.lower() in words and not (label.istitle() or label.isupper() or label.islower())


@cache
def _known_providers() -> frozenset[str]:
    modules = {entry.module: entry for entry in ontology().labels.values()}
    return frozenset(entry.provider for entry in modules.values()) - {""}
