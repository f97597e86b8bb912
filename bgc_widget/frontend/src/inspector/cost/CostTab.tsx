import { useState } from "preact/hooks";
import { LinkedList, type Row } from "../code/LinkedList";
import { tokenize } from "../code/tokenize";
import { Tokens } from "../code/Tokens";
import { Answered, Empty, Pane, Prose } from "../parts";
import { useInspector, type Pending } from "../state";
import type { AccessCost, Costs } from "../types";
import { BankPicture, SectorPicture } from "./pictures";

export const worstFirst = (accesses: AccessCost[]) =>
  [...accesses].sort((a, b) => b.actual / b.ideal - a.actual / a.ideal || b.actual - a.actual);

export function CostTab({ costs }: { costs: Pending<Costs> }) {
  return (
    <Pane name="cost" title="Memory cost" note={costs.value?.note}>
      <Answered answer={costs}>
        {(costs) =>
          costs.accesses.length > 0 ? (
            <Accesses costs={costs} />
          ) : (
            <Empty text="This launch touched neither global nor shared memory." />
          )
        }
      </Answered>
    </Pane>
  );
}

function Accesses({ costs: { accesses, advice } }: { costs: Costs }) {
  const { line, mark } = useInspector();
  const [picked, setPicked] = useState(-1);
  const ranked = worstFirst(accesses);
  const onLine = ranked.filter(({ place }) => place[0] === line);
  // The load and the store of `a[i] += 1` are in one place.
  const marked = onLine.filter(({ place }) => `${place}` === `${mark}`);
  const chosen =
    marked.find((access) => access === accesses[picked]) ?? marked[0] ?? onLine[0] ?? ranked[0]!;
  const most = Math.max(...accesses.map(({ actual }) => actual));
  // Advice on a costly access goes with its picture, and other advice is always shown.
  const isCostly = (line: number) =>
    accesses.some(({ place, tone }) => place[0] === line && tone !== "good");
  const Picture = chosen.shared ? BankPicture : SectorPicture;

  return (
    <>
      <LinkedList
        label="Accesses"
        rows={accesses.map((access) => accessRow(access, most, access === chosen))}
        onChoose={(_, index) => setPicked(index)}
      />
      <div class="bgc-sheet" data-tone={chosen.tone}>
        <p>
          <code>{chosen.code}</code> <Prose text={chosen.sample.says} />
        </p>
        <Picture sample={chosen.sample} />
        {advice
          .filter(
            ({ line }) => !isCostly(line) || (line === chosen.place[0] && chosen.tone !== "good"),
          )
          .map(({ line, text }) => (
            <p class="bgc-hint">
              <Prose text={isCostly(line) ? text : `on line ${line}, ${text}`} />
            </p>
          ))}
      </div>
    </>
  );
}

function accessRow(access: AccessCost, most: number, pictured: boolean): Row {
  const { place, code, kind, shared, actual, ideal, tone } = access;
  const share = (cost: number) => ({ width: `${(cost / most) * 100}%` });
  const figure = (cost: number) => Number(cost.toFixed(1));
  return {
    lines: [place[0]],
    place,
    class: pictured ? "bgc-access bgc-pictured" : "bgc-access",
    content: (
      <>
        <span class="bgc-number">{place[0]}</span>
        <span class="bgc-code bgc-clipped">
          <Tokens tokens={tokenize(code)[0]!} />
        </span>
        <span class="bgc-detail">{kind}</span>
        <span class="bgc-bar" data-tone={tone} aria-hidden="true">
          <span style={share(actual)} />
          <span style={share(ideal)} />
        </span>
        <span>
          <b data-tone={tone}>{figure(actual)}</b> {shared ? "wavefront" : "sector"}
          {figure(actual) !== 1 && "s"}
          <span class="bgc-detail">, ideal {figure(ideal)}</span>
        </span>
      </>
    ),
  };
}
