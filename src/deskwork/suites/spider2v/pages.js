{
  visible(element) {
    return element.checkVisibility({ visibilityProperty: true }) && element.offsetWidth !== 0;
  },

  // Also in shadow roots, as upstream's Playwright looks. Airflow's grid is in one.
  all(selector, root = document) {
    const hosts = [...root.querySelectorAll("*")].filter((each) => each.shadowRoot);
    const inside = hosts.flatMap((host) => this.all(selector, host.shadowRoot));
    return [...root.querySelectorAll(selector), ...inside];
  },

  has(selector) {
    return this.all(selector).length > 0;
  },

  shows(selector) {
    return this.all(selector).some(this.visible);
  },

  showsOne(selector) {
    const found = this.all(selector);
    return found.length === 1 && this.visible(found[0]);
  },

  // How much has loaded. A request that is made again and again counts once.
  size() {
    const paths = performance.getEntriesByType("resource").map((each) => each.name.split("?")[0]);
    return this.all("*").length + new Set(paths).size;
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
