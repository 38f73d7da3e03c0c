// Start a MiniWoB page's episode from a seed, with no time limit, and give its instruction.
async (seed) => {
  Math.seedrandom(seed);
  core.startEpisodeReal();
  // The page pays a reward only while it holds a timer's id, so that id stays.
  clearTimeout(core.EP_TIMER);
  core.clearTimer();
  core.hideDisplay();
  // This paints a dot on each click, and belongs to no task.
  document.body.removeEventListener("click", core.canvasDrawClick);
  while (!WOB_TASK_READY) await new Promise(requestAnimationFrame);
  // Some pages give the answer's fields along with the words.
  const asked = core.getUtterance();
  return asked.utterance ?? asked;
}
