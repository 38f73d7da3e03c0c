{
  visible(element) {
    return element.checkVisibility({ visibilityProperty: true }) && element.offsetWidth !== 0;
  },

  has(selector) {
    return document.querySelector(selector) !== null;
  },

  shows(selector) {
    return [...document.querySelectorAll(selector)].some(this.visible);
  },

  showsOne(selector) {
    const found = document.querySelectorAll(selector);
    return found.length === 1 && this.visible(found[0]);
  },

  // How much has loaded. A request that is made again and again counts once.
  size() {
    const paths = performance.getEntriesByType("resource").map((each) => each.name.split("?")[0]);
    return document.querySelectorAll("*").length + new Set(paths).size;
  },

  title() {
    return document.title;
  },

  press(label) {
    const buttons = [...document.querySelectorAll("button")].filter(this.visible);
    const button = buttons.find((each) => each.innerText.trim() === label);
    button?.click();
    return button !== undefined;
  },

  signIn(username, password) {
    document.querySelector("#username").value = username;
    const field = document.querySelector("#password");
    field.value = password;
    field.form.requestSubmit();
  },

  airflowIsReady() {
    return this.has("#dag_query") && document.readyState === "complete";
  },

  supersetIsReady() {
    return this.has(".ant-collapse") && !this.has(".ant-skeleton");
  },

  jupyterIsReady() {
    const status = document.querySelector("#jp-main-statusbar")?.innerText ?? "";
    return (
      this.shows("#jp-main-dock-panel .jp-MainAreaWidget") &&
      !this.has("#jupyterlab-splash") &&
      (this.has(".jp-Dialog") || !/Initializing|Connecting|Starting/.test(status))
    );
  },
}
