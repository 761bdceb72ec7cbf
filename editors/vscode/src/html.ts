// Turns the server's Markdown into a page that runs nothing and loads only its style sheet.
import MarkdownIt from 'markdown-it';

const markdown = new MarkdownIt({ html: false, linkify: false }).disable('image');
const escape = (text: string) => markdown.utils.escapeHtml(text);

markdown.validateLink = (url) => /^https?:\/\//i.test(url);

// The server fences what people wrote as "text", so that nothing in it is read as markup.
markdown.renderer.rules.fence = (tokens, index) => {
  const { info = '', content = '' } = tokens[index] ?? {};
  if (info === 'text') {
    return `<blockquote class="words">${escape(content.trimEnd())}</blockquote>\n`;
  }
  const lines = content.trimEnd().split('\n').map((line) => {
    const change = info === 'diff' ? { '+': ' added', '-': ' removed' }[line.charAt(0)] : undefined;
    return `<span class="line${change ?? ''}">${escape(line)}\n</span>`;
  });
  return `<pre>${lines.join('')}</pre>\n`;
};

export function render(source: string): string {
  return markdown.render(source);
}

/** Returns a remark that stands in for a page. */
export function remark(text: string): string {
  return `<p class="remark">${escape(text)}</p>`;
}

export function page(body: string, styleSheet: string, styleOrigin: string): string {
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${escape(styleOrigin)}">
<link rel="stylesheet" href="${escape(styleSheet)}">
</head>
<body>${body}</body>
</html>`;
}
