/** The add-on's entries in Thunderbird's context menus. */

import { catchUpOnFolder, catchUpOnSelection } from "./catch-up.js";
import { tellPanel } from "./display.js";

const label = browser.i18n.getMessage;

export async function createMenus() {
  await browser.menus.removeAll();
  browser.menus.create({ id: "teach", title: label("shouldBeInSummary"), contexts: ["selection"] });
  browser.menus.create({ id: "folder", title: label("catchUp"), contexts: ["folder_pane"] });
  browser.menus.create({
    id: "selection",
    title: label("catchUpOnThese"),
    contexts: ["message_list"],
  });
}

/**
 * Text is also selected in drafts and pages, which have no summary to teach.
 * @type {(info: {contexts: string[]}, tab?: {type: string}) => Promise<void>}
 */
export async function fitMenus({ contexts }, tab) {
  if (contexts.includes("selection")) {
    await browser.menus.update("teach", {
      visible: ["mail", "messageDisplay"].includes(tab?.type),
    });
    await browser.menus.refresh();
  }
}

/** @type {(info: object, tab: {id: number}) => Promise<void>} */
export async function followMenu(info, tab) {
  if (info.menuItemId === "teach") {
    tellPanel(tab.id, { type: "teach" });
  } else if (info.menuItemId === "selection") {
    await catchUpOnSelection(info.selectedMessages);
  } else {
    await catchUpOnFolder(info.selectedFolders[0]);
  }
}
