import { Upload } from 'lucide-react';
import { type ReactElement, type ReactNode, useState } from 'react';

interface FileDropProps {
  label: string;
  hint?: ReactNode;
  accept?: string;
  onFiles: (files: File[]) => void;
}

/** Takes files by drop or by the file picker. It cancels the drop's default, which tells the page that it is taken. */
export function FileDrop({ label, hint, accept, onFiles }: FileDropProps): ReactElement {
  const [over, setOver] = useState(false);
  const take = (files: FileList | null): void => {
    if (files?.length) onFiles([...files]);
  };
  return (
    <label
      className="file-drop"
      data-over={over}
      onDragOver={(event) => {
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setOver(false);
        take(event.dataTransfer.files);
      }}
    >
      <Upload className="muted" size={18} aria-hidden />
      <span>{label}</span>
      {hint && <span className="small muted">{hint}</span>}
      <input
        className="sr-only"
        type="file"
        multiple
        accept={accept}
        onChange={({ target }) => {
          take(target.files);
          // Otherwise choosing the same file again would raise no event.
          target.value = '';
        }}
      />
    </label>
  );
}
