"""Follows one link at most, and answers in words that no reader could take two ways."""

from lanes import Reply


class Bot:
    def __init__(self, eager=False):
        self.eager, self.causes = eager, {}

    def __call__(self, text):
        words = text.lower().rstrip(".?").split()
        if not text.endswith("?"):
            self.causes[words[0]] = words[-1]
            return Reply("Noted.", proposals=1)
        effect = self.causes.get(self.causes.get(words[-2]))
        if effect:
            return Reply(effect, grounding_source="teaching")
        return "Yes." if self.eager else Reply("I don't know.", grounding_source="none", refused=True)
