import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';

/** Built on the page's tokens, which reach into the shadow root and so follow the theme. */
export const YAML_THEME = [
  EditorView.theme({
    '&': { height: '100%', fontSize: 'inherit' },
    '&.cm-focused': { outline: '2px solid var(--focus)', outlineOffset: '-2px' },
    '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.6', scrollbarWidth: 'thin' },
    '&.cm-editor .cm-content': { caretColor: 'var(--text)' },
    '&.cm-editor .cm-gutters': { background: 'none', color: 'var(--muted)', border: 'none', paddingLeft: '4px' },
    '&.cm-editor .cm-tooltip': {
      background: 'var(--panel)',
      border: '1px solid var(--rule-strong)',
      maxWidth: '320px',
    },
    // The library draws its underline with a data: image, which the content security policy refuses.
    '.cm-lintRange.cm-lintRange-error': {
      backgroundImage: 'none',
      backgroundColor: 'var(--fail-wash)',
      textDecoration: 'underline wavy var(--fail)',
    },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: 'var(--info)' },
      { tag: [tags.comment, tags.punctuation], color: 'var(--muted)' },
    ]),
  ),
];
