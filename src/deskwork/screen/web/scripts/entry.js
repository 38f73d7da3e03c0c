// The calls that Python makes. This file ends the bundle, whose files share one scope.

const CALLS = {
  look,
  presence,
  aim,
  leaveFrame,
  pick,
  scrollers,
  leaf,
  field,
  focusedField,
  focusOn,
  placeCaret,
  contentOf,
  paste,
  setFormatted,
  choose,
  watch,
  unwatch,
  isMoving,
  looksBusy,
  inputCounts,
  scrolled,
};

const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);

return {
  // One JSON string crosses the protocol several times faster than the same value as an object.
  call(name, args) {
    try {
      return JSON.stringify({ value: CALLS[name](...args) ?? null }, wellFormed);
    } catch (error) {
      if (error instanceof Refusal) return JSON.stringify({ refusal: error.message }, wellFormed);
      throw error;
    } finally {
      forget();
    }
  },
  // These take or give nodes and promises, so they cannot go through JSON.
  elementOf,
  subjectOf,
  takeSuspects,
  addClosedRoot,
  nextFrame,
};
