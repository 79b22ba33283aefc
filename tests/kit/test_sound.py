from bellmark.kit.worker.sound import sound_version

SOUND = """
class Stack:
    def __init__(self): self.items = []
    def push(self, x): self.items.append(x)
    def pop(self): return self.items.pop()
    def __len__(self): return len(self.items)
"""


class Own:
    """Its `pop` returns the wrong item, and it has two methods that the stub does not."""

    def __init__(self):
        self.kept = []

    def push(self, x):
        self.kept.append(x)

    def pop(self):
        return -self.kept.pop()

    def is_empty(self):
        return not self.kept

    def __contains__(self, x):
        return x in self.kept


def test_specified_methods_are_sound_and_added_ones_keep_up():
    stack = sound_version("Stack", SOUND, __name__, Own)()
    stack.push(1)
    assert (1 in stack, stack.is_empty(), len(stack)) == (True, False, 1)
    assert stack.pop() == 1
    assert (1 in stack, stack.is_empty(), len(stack)) == (False, True, 0)
