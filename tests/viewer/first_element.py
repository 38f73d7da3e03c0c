class FirstElement:
    def act(self, instruction, seen):
        return {"type": "click", "element": seen.elements[0].id}
