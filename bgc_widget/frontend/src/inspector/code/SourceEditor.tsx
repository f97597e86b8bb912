import { useEffect, useRef, useState } from "preact/hooks";
import type { Editor, openEditor } from "../../editor";
import { Empty, WAITING } from "../parts";
import type { Ask } from "../questions";
import { useInspector } from "../state";

/** How long typing must pause before the source is compiled. */
const PAUSE_MS = 250;

let loaded: { openEditor: typeof openEditor } | undefined;

/** CodeMirror is several times the size of the rest, so Python sends it only when it is needed. */
async function load(ask: Ask) {
  if (loaded) return loaded;
  const { value, error } = await ask("editor", {});
  if (value === undefined) throw error;
  const url = URL.createObjectURL(new Blob([value], { type: "text/javascript" }));
  loaded = await import(url).finally(() => URL.revokeObjectURL(url));
  return loaded!;
}

export function SourceEditor() {
  const { view, source, line, set, ask } = useInspector();
  const box = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<Editor>();
  const [failure, setFailure] = useState<string>();
  const sent = useRef(source);

  useEffect(() => {
    let opened: Editor | undefined;
    let timer: number | undefined;

    function send() {
      timer = undefined;
      set({ source: (sent.current = opened!.text()) });
    }
    function onEdit() {
      clearTimeout(timer);
      timer = setTimeout(send, PAUSE_MS);
    }
    const onMove = (line: number) => set({ line, mark: null });

    load(ask)
      .then(({ openEditor }) => {
        if (!box.current) return;
        opened = openEditor(box.current, source ?? view.source.text, line, onEdit, onMove);
        setEditor(opened);
      })
      .catch((error) => setFailure(`The editor did not open. ${error}`));
    return () => {
      if (timer !== undefined) {
        clearTimeout(timer);
        send();
      }
      opened?.close();
    };
  }, []);

  // Text that did not come from this editor replaces what it holds.
  useEffect(() => {
    if (source === null || source !== sent.current) editor?.replace(source ?? view.source.text);
    sent.current = source;
  }, [editor, source, source ?? view.source.text]);

  useEffect(() => {
    if (editor?.text() === view.source.text) editor.show(view.findings);
  }, [editor, view]);

  return (
    <>
      {!editor && <Empty text={failure ?? WAITING} />}
      <div class="bgc-editor" ref={box} />
    </>
  );
}
