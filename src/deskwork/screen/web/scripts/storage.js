// Adds entries to this origin's local storage, and returns all that it then holds.
({ origin, localStorage: entries }) => {
  for (const { name, value } of entries) localStorage.setItem(name, value);
  const held = Object.entries(localStorage);
  return {
    origin,
    localStorage: held.map(([name, value]) => ({ name, value: value.toWellFormed() })),
  };
}
