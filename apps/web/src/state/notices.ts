import { create } from 'zustand';

/** Stays above the page until it is dismissed or its cause has gone. */
interface Notice {
  title: string;
  message: string;
}

type Topic = 'link' | 'storage';

interface NoticeStore {
  toast: { message: string; undoable: boolean } | null;
  notices: Partial<Record<Topic, Notice>>;
}

export const useNotices = create<NoticeStore>(() => ({ toast: null, notices: {} }));

/** Confirms an action for a few seconds. */
export function announce(message: string, { undoable = false } = {}): void {
  useNotices.setState({ toast: { message, undoable } });
}

export function setNotice(topic: Topic, notice: Notice | undefined): void {
  useNotices.setState(({ notices }) => ({ notices: { ...notices, [topic]: notice } }));
}
