<?xml version="1.0" encoding="UTF-8"?>
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <theme>
    <name>Clearlooks</name>
    <!-- No button to minimise: there is no task bar to bring a window back from. -->
    <titleLayout>LMC</titleLayout>
    <keepBorder>no</keepBorder>
    <animateIconify>no</animateIconify>
  </theme>
  <desktops><number>1</number></desktops>
  <keyboard>
    <keybind key="A-Tab">
      <!-- At once and in turn: an agent cannot hold Alt down while it looks. -->
      <action name="NextWindow">
        <interactive>no</interactive><linear>yes</linear><dialog>none</dialog><bar>no</bar>
      </action>
    </keybind>
    <keybind key="A-F4"><action name="Close"/></keybind>
    <keybind key="C-A-t">
      <action name="Execute"><command>sh -c '[ "$NO_TERMINAL" ] || exec lxterminal --no-remote'</command></action>
    </keybind>
  </keyboard>
  <mouse>
    <context name="Client">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Right" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
    </context>
    <context name="Titlebar">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Left" action="Drag"><action name="Move"/></mousebind>
      <mousebind button="Left" action="DoubleClick"><action name="ToggleMaximize"/></mousebind>
    </context>
    <context name="BLCorner BRCorner Bottom Left Right">
      <mousebind button="Left" action="Drag"><action name="Resize"/></mousebind>
    </context>
    <context name="Maximize">
      <mousebind button="Left" action="Click"><action name="ToggleMaximize"/></mousebind>
    </context>
    <context name="Close">
      <mousebind button="Left" action="Click"><action name="Close"/></mousebind>
    </context>
  </mouse>
  <applications>
    <application type="normal" class="Lxterminal"><maximized>yes</maximized></application>
    <application type="normal" title="*LibreOffice Calc"><maximized>yes</maximized></application>
  </applications>
</openbox_config>
