# Only the built-in extensions that colour a data project's files. The ninety others slow each start.
mkdir -p ~/.local/share/code-server/builtin ~/.local/share/code-server/extensions
for name in ini json log markdown-basics python shellscript sql theme-defaults theme-seti yaml; do
  cp -r "/opt/vscode/share/code-server/lib/vscode/extensions/$name" ~/.local/share/code-server/builtin
done
