shipped=/opt/vscode/share/code-server/lib/vscode/extensions
mkdir -p ~/.local/share/code-server/{builtin,extensions}
cd ~/.local/share/code-server/builtin

# Built-in extensions that run code slow each start, and no task needs one. Each gets an empty
# stand-in, because the page would otherwise try to run it in the browser.
for manifest in $(grep -lE '"(main|browser)":' "$shipped"/*/package.json); do
  name=$(basename "$(dirname "$manifest")")
  mkdir "$name"
  printf '{"name": "%s", "publisher": "vscode", "version": "1.0.0", "engines": {"vscode": "*"}}' \
    "$name" >"$name/package.json"
done

# These only colour a data project's files.
for name in ini json log markdown-basics python shellscript sql theme-defaults theme-seti yaml; do
  cp -r "$shipped/$name" .
done
