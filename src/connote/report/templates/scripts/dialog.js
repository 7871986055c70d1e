// A dialog that Back closes, and that hands the focus back.
// `mayClose` can keep it open, unless the browser insists. `substitute` takes the focus if the opener was drawn anew.
function modal(dialog, { mayClose = async () => true, onClose = () => {}, substitute = () => null } = {}) {
  let opener = null;
  let goingBack = null; // settles once the step that the dialog added to the history is undone
  let isShown = false;

  // Not left to the `close` event, which may come after the next dialog has opened.
  function close() {
    if (!isShown) return;
    isShown = false;
    dialog.close();
    onClose();
    (opener?.isConnected && opener.checkVisibility() ? opener : substitute(opener))?.focus();
    if (history.state?.dialog) {
      goingBack = Promise.withResolvers();
      history.back();
    }
  }

  const tryToClose = async () => (await mayClose()) && close();
  dialog.querySelector(".close").addEventListener("click", tryToClose);
  dialog.addEventListener("cancel", (event) => {
    event.preventDefault();
    tryToClose();
  });
  dialog.addEventListener("close", () => dialog.open || close());
  dialog.addEventListener("mousedown", ({ target, clientX, clientY }) => {
    const box = dialog.getBoundingClientRect();
    const isOutside = clientX < box.left || clientX > box.right || clientY < box.top || clientY > box.bottom;
    if (target === dialog && isOutside) tryToClose();
  });
  window.addEventListener("popstate", () => {
    if (goingBack) goingBack = goingBack.resolve();
    else close();
  });
  if (history.state?.dialog) history.replaceState(null, ""); // it was open when the page was reloaded

  return async function show(from) {
    await goingBack?.promise;
    if (isShown) return;
    [opener, isShown] = [from, true];
    history.pushState({ dialog: true }, "");
    dialog.showModal();
  };
}
