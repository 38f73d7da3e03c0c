// Tells the console when the page is refused a permission, which it often keeps to itself.
(REFUSED) => {
  const tell = console.debug.bind(console, REFUSED);
  const wrap = (owner, method, apply) => {
    if (owner?.[method]) owner[method] = new Proxy(owner[method], { apply });
  };
  const onRejection = (nameFor) => (method, self, args) =>
    Reflect.apply(method, self, args).catch((error) => {
      if (error?.name === "NotAllowedError") tell(nameFor(...args));
      throw error;
    });

  for (const method of ["read", "readText", "write", "writeText"]) {
    wrap(globalThis.Clipboard?.prototype, method, onRejection(() => "clipboard"));
  }
  const device = (wanted) => (wanted?.video ? "camera" : "microphone");
  wrap(globalThis.MediaDevices?.prototype, "getUserMedia", onRejection(device));
  for (const method of ["getCurrentPosition", "watchPosition"]) {
    wrap(globalThis.Geolocation?.prototype, method, (method, self, [found, failed, options]) => {
      const noted = (error) => {
        if (error.code === error.PERMISSION_DENIED) tell("geolocation");
        failed?.(error);
      };
      return method.call(self, found, noted, options);
    });
  }
  wrap(globalThis.Notification, "requestPermission", async (method, self, args) => {
    const answer = await Reflect.apply(method, self, args);
    if (answer !== "granted") tell("notifications");
    return answer;
  });
}
